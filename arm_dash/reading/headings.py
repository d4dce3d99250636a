"""The role that a column's heading suggests, in the commoner languages."""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache

# Role -> names without spaces or accents. Those before a "|" are preferred to those after it.
# "total" and "price" are the two kinds of amount, a "flag" is a status that is set or not, and a
# "kind" says what sort of line this is.
_ROLE_WORDS = {
    "basket": "order invoice receipt basket bill ticket cart salesorder tid bon beleg kassenbon "
    "rechnung bestellung bestell auftrag commande facture panier pedido factura fatura recibo "
    "boleta cupom ordine scontrino fattura bestelling factuur kassabon kvitto ordre paragon "
    "zamowienie faktura uctenka fis siparis struk pesanan hoadon donhang чек заказ 订单 单号 小票 "
    "流水 伝票 注文 レシート 取引 주문 영수증 | transaction trans txn trx tx check sale purchase "
    "booking document doc visit session transaktion transaccion transaksi penjualan vente venta "
    "venda 交易 销售单 | id",
    "item": "product item article lineitem menuitem goods dish dishes itemspurchased itemset "
    "itemlist productlist artikel produkt produit producto articulo produto artigo prodotto "
    "articolo vare vara towar zbozi urun barang produk sanpham hang товар номенклатура 商品 产品 "
    "品名 品目 상품 제품 | description desc title bezeichnung beschreibung designation libelle "
    "descripcion descricao descrizione omschrijving наименование | name",
    "code": "sku stockcode barcode ean upc gtin plu asin artnr | code",
    "quantity": "quantity qty qnty quantityordered quantitypurchased quantitysold qtysold units "
    "unitssold itemssold pcs menge anzahl stuck quantite qte cantidad cant unidades quantidade "
    "qtd qtde quantita qta uds aantal antal ilosc mnozstvi adet miktar soluong количество колво "
    "数量 個数 수량 jumlahterjual kuantitas numberofitems noofitems | count jumlah",
    "total": "linetotal lineamount itemtotal subtotal extendedprice | "
    "sales salesvalue revenue amount total totalprice totalamount totalsales value spend betrag "
    "summe umsatz gesamt gesamtpreis montant importe valor valortotal importo totale bedrag "
    "totaal belopp wartosc kwota tutar thanhtien сумма 金额 销售额 金額 금액 totalharga ventas "
    "vendas salesamount totalvalue totalrevenue amountpaid",
    "price": "unitprice priceeach priceperunit einzelpreis stuckpreis prixunitaire preciounitario "
    "precounitario valorunitario prezzounitario dongia hargasatuan 单价 単価 단가 | price "
    "sellingprice preis prix precio pvp preco prezzo prijs pris cena fiyat harga "
    "цена 价格 価格 가격 | rate",
    "profit": "profit grossprofit netprofit grossincome gewinn rohertrag benefice beneficio "
    "ganancia lucro utile winst zysk прибыль 利润 利益 | margin marge margen margine",
    "cost": "unitcost costprice costperitem costofgoods costofgoodssold cogs purchaseprice "
    "einkaufspreis | cost totalcost kosten cout coste costo custo inkoopprijs koszt себестоимость "
    "成本 原価",
    "date": "date datetime timestamp ordered orderedat datum tgl fecha data dato tarih tanggal "
    "ngay дата 日期 日付 日時 날짜 일자 | createdat created day datekey",
    "time": "time uhrzeit zeit heure hora ora tijd godzina saat время 时间 時間 時刻 시간",
    "store": "store shop branch outlet storelocation restaurant pointofsale filiale "
    "laden standort magasin boutique tienda sucursal loja filial negozio puntovendita winkel "
    "butik sklep prodejna magaza sube toko cabang cuahang магазин "
    "门店 店铺 店舗 매장 | location site",
    "till": "till register terminal lane pos kasse kassa caisse caja caixa cassa касса",
    "customer": "customer client member user buyer shopper household loyaltycard cust kunde "
    "kunden cliente klant kund klient musteri pelanggan khachhang клиент покупатель 客户 会员 "
    "顧客 会員 고객 | email customeremail buyeremail",
    "status": "status financialstatus paymentstatus fulfillmentstatus fulfilmentstatus statut "
    "deliverystatus shippingstatus bookingstatus bestellstatus orderstate etat estado stato "
    "situacao статус 状态 状態 상태 订单状态 trangthai",
    "kind": "linetype receipttype eventtype transactiontype recordtype rowtype entrytype kind "
    "documenttype doctype saletype invoicetype art belegart typ tipo",
    "currency": "currency currencycode ccy wahrung waehrung devise moneda moeda valuta waluta",
    "variant": "size variant variation option colour color flavour flavor grosse taille talla",
    "flag": "void voided cancelled canceled cancel refunded refund returned return deleted storno "
    "storniert annule anulado cancelado annullato cancelledat canceledat voidedat voiddate",
    "categories": "category subcategory department dept aisle family group menugroup subgroup "
    "class type productline brand vendor collection section commodity kategorie warengruppe "
    "gruppe marke categorie famille rayon marque categoria familia departamento seccion marca "
    "reparto groep kategori kategoria danhmuc категория группа 类别 分类 品类 分類 カテゴリ "
    "카테고리",
    "segments": "segment customersegment customertype customercategory region country state "
    "province territory market channel saleschannel source shipmode paymentmethod paymenttype "
    "payment diningoption ordertype storetype season daypart daytype weekday weekdayweekend "
    "month hour "
    "periodday shipcountry shippingcountry billingcountry land kanal zahlungsart pays canal pais "
    "regiao paese regione regio kraj страна регион 地区 区域 渠道 地域 지역",
}
NUMERIC_ROLES = ("quantity", "total", "price", "discount", "profit", "cost")
_NUMBER_WORDS = (
    "id no nr nbr n num number nummer numer numero ref reference code codigo codice cod key ma "
    "so kod kode номер код 号 编号 编码 番号 コード 번호 코드"
)
_NAME_WORDS = (
    "name description desc title detail label bezeichnung nom nombre nome naam navn nazwa adi "
    "nama ten название 名 名称 명"
)
_OWNER_WORDS = (
    "lineitem line item product variant order invoice transaction receipt sale sales purchase is "
    "prod shop tot pedido commande pesanan transaksi"
)
_PERSONAL = re.compile(
    "name|nom|naam|nama|mail|phone|tel[eé]?f|mobile|addr|adres|direcc|street|strasse|zip|postal|"
    "postcode|plz|note|notiz|comment|message|remark|birth|dob|geburt|nacim|cashier|server|staff|"
    "employee|person|contact"
)
AFTER_THE_SALE = re.compile("ship|deliver|d[ie]spatch|sent|paid|approv|fulfil|liefer|livr|entreg")
_LONGEST_HEADING = 80

# These are matched against a heading's words.
_TAX = r"(tax(es)?|vat|gst|mwst|ust|iva|tva|btw|ppn|pajak)"
_DISCOUNT = r"(disc(ount|nt)?s?|rabatt?|remise|descuento|desconto|sconto|korting|diskon|скидка)"
_NET = re.compile(
    rf"\b((ex|excl\w*|before|pre|without|ohne|sin|sem|hors) {_TAX}|(after|less|net of) {_DISCOUNT}|"
    r"net|nett?o|nett|liquido|bersih|ht|discounted|final|actual|(?<=price )paid)\b"
)
_GROSS = re.compile(
    rf"\b((inc|incl\w*|inkl|after|with|mit|con) {_TAX}|(before|pre) {_DISCOUNT}|gross|brutt?o|brut|"
    r"kotor|ttc|list|retail|original|regular)\b"
)
_NOT_THE_SALE = re.compile(
    r"\b(ship(ping)?|freight|fees?|tips?|refund(ed)?|return(ed)?|stock|inventory|hand|per|min|max|"
    r"cancell?ed|back ?order(ed)?|compare|available|remaining|pack|due)\b"
)
_FILLERS = re.compile(r"\b(de|du|do|da|del|di|of|l|eur|usd|gbp|inr|idr|chf|aud|cad)\b")


@dataclass(frozen=True)
class Hint:
    """False if it suggests no role."""

    role: str | None = None
    rank: float = math.inf  # lower is better
    basis: str = ""  # of money: "net" or "gross", if the heading says

    def __bool__(self) -> bool:
        return self.role is not None

    @property
    def is_sure(self) -> bool:
        """Not so for a bare "ID", "Name" or "Rate"."""
        return self.rank < 2


NO_HINT = Hint()


def squash(name: str) -> str:
    """A name in lower case, without accents, spaces or punctuation.

    >>> squash("Mã hóa đơn #")
    'mahoadon'
    """
    letters = unicodedata.normalize(
        "NFKD", name.casefold().translate(str.maketrans("đłıø", "dlio"))
    )
    return "".join(filter(str.isalnum, letters))


def words_of(name: str) -> str:
    """A heading's squashed words.

    >>> words_of("unitPrice_exVAT (£)")
    'unit price ex vat'
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.replace("#", " no "))
    return " ".join(filter(None, map(squash, re.split(r"[\s_()\[\]/.,:'’-]+", spaced))))


def names_a_key(name: str) -> bool:
    return bool(re.search(r"\b(id|code|key|no|nr|number|ref)\b", words_of(name)))


def is_personal(name: str) -> bool:
    """Whether a name with no role of its own points to people or to free text."""
    return bool(_PERSONAL.search(squash(name)))


@lru_cache(maxsize=4096)
def hint_for(name: str) -> Hint:
    """The role that a column's name suggests.

    >>> [hint_for(name).role for name in ("Nº de pedido", "Product ID", "Price (EUR)")]
    ['basket', 'code', 'price']
    """
    if len(name) > _LONGEST_HEADING:
        return NO_HINT
    words = words_of(name)
    if "%" not in name and (hint := _words().get(squash(words))):
        return hint
    basis = "net" if _NET.search(words) else "gross" if _GROSS.search(words) else ""
    rest = _FILLERS.sub("", _GROSS.sub("", _NET.sub("", words)))
    if re.search(rf"\b{_DISCOUNT}\b", rest):
        is_other = _NOT_THE_SALE.search(rest.replace("per", "")) or re.search("code|id|price", rest)
        return NO_HINT if is_other else Hint("discount", 0)
    if "%" in name or re.search(rf"\b{_TAX}\b", rest):
        return NO_HINT
    if basis and squash(rest) in ("", "penjualan"):
        return Hint("total", 0, basis)
    if re.search(r"\b(qty|quantity|units|pieces|pcs)\b", rest):
        return (
            NO_HINT if _NOT_THE_SALE.search(rest) else _look_up(squash(rest)) or Hint("quantity", 1)
        )
    hint = _look_up(squash(rest))
    if not hint and not _NOT_THE_SALE.search(rest):
        # As in "Price (EUR)" and "Order Lines/Quantity".
        shorter = re.split("[/.]", re.sub(r"[(\[].*[)\]]", "", name))[-1]
        if shorter != name and (bare := hint_for(shorter)).is_sure:
            hint = Hint(bare.role, bare.rank + 0.5)
    if basis:
        return Hint(hint.role, hint.rank, basis) if hint.role in ("total", "price") else NO_HINT
    return hint


def _look_up(word: str) -> Hint:
    words = _words()
    if word in words:
        return words[word]
    for rest in _without(word, _NUMBER_WORDS):
        if (hint := words.get(rest, NO_HINT)).role in ("item", "code") and hint.is_sure:
            return Hint("code", 0.5)
        if hint.role in ("basket", "customer") and hint.is_sure:
            return Hint(hint.role, hint.rank - (0.5 if "id" in word else 0.4))
        if hint.role in ("store", "till", "categories"):
            return Hint(hint.role, hint.rank + 0.5)
    for rest in _without(word, _NAME_WORDS):
        hint = words.get(rest, NO_HINT)
        if hint.role in ("item", "store", "categories", "customer") and hint.is_sure:
            return Hint(hint.role, hint.rank + (0.5 if hint.role == "customer" else -0.5))
    for rest in _without(word, _OWNER_WORDS):
        hint = words.get(rest, NO_HINT)
        if hint and hint.role not in ("basket", "item", "customer", "segments"):
            return Hint(hint.role, hint.rank + 0.25)
        if (hint := _look_up(rest)).role in ("categories", "date"):
            return hint
    return NO_HINT


def _without(word: str, affixes: str) -> list[str]:
    rests = ((word.removesuffix(a), word.removeprefix(a)) for a in _squashed(affixes))
    return [rest for pair in rests for rest in pair if rest != word]


@cache
def _squashed(words: str) -> list[str]:
    return [squash(word) for word in words.split()]


@cache
def _words() -> dict[str, Hint]:
    words = {
        word if word.isascii() else squash(word): Hint(role, rank)
        for role, ranks in _ROLE_WORDS.items()
        for rank, listed in enumerate(ranks.split("|"))
        for word in listed.split()
    }
    return {f"{word}s": hint for word, hint in words.items()} | words
