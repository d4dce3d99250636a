"""What a column's name suggests: one table of role words, and one of known platforms."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

__all__ = ["PLATFORMS", "Hint", "Platform", "find_platform", "hint_for", "is_personal", "squash"]

# Role -> names without spaces or accents. Those before a "|" are preferred to those after it.
# "total" and "price" are the two kinds of amount, and a "flag" is a status that is set or not.
_ROLE_WORDS = {
    "basket": "order invoice receipt basket bill ticket cart salesorder tid bon beleg kassenbon "
    "rechnung bestellung bestell auftrag commande facture panier pedido factura fatura recibo "
    "boleta cupom ordine scontrino fattura bestelling factuur kassabon kvitto ordre paragon "
    "zamowienie faktura uctenka fis siparis struk pesanan hoadon donhang чек заказ 订单 单号 小票 "
    "流水 伝票 注文 レシート 取引 주문 영수증 | transaction trans txn trx tx check sale purchase "
    "document doc visit session transaktion transaccion transaksi vente venta venda 交易 | id",
    "item": "product item article lineitem menuitem goods dish itemspurchased itemset artikel "
    "produkt produit producto articulo produto artigo prodotto articolo vare vara towar zbozi "
    "urun barang produk sanpham hang товар номенклатура 商品 产品 品名 品目 상품 제품 | "
    "description desc bezeichnung beschreibung designation libelle descripcion descricao "
    "descrizione omschrijving наименование",
    "code": "sku stockcode barcode ean upc gtin plu asin artnr | code",
    "quantity": "quantity qty qnty quantityordered quantitypurchased quantitysold qtysold units "
    "unitssold itemssold pcs menge anzahl stuck quantite qte cantidad cant unidades quantidade "
    "qtd qtde quantita qta uds aantal antal ilosc mnozstvi adet miktar soluong количество колво "
    "数量 個数 수량 | count",
    "total": "netsales netamount nettotal linetotal lineamount itemtotal subtotal extendedprice | "
    "sales salesvalue revenue amount total totalprice totalamount totalsales value spend betrag "
    "summe umsatz gesamt gesamtpreis montant importe valor valortotal importo totale bedrag "
    "totaal belopp wartosc kwota tutar thanhtien сумма 金额 销售额 金額 금액 | grosssales",
    "price": "unitprice priceeach priceperunit einzelpreis stuckpreis prixunitaire preciounitario "
    "precounitario valorunitario prezzounitario dongia 单价 単価 단가 | price retailprice "
    "sellingprice listprice rate preis prix precio pvp preco prezzo prijs pris cena fiyat harga "
    "цена 价格 価格 가격",
    "profit": "profit grossprofit netprofit grossincome gewinn rohertrag benefice beneficio "
    "ganancia lucro utile winst zysk прибыль 利润 利益 | margin marge margen margine",
    "cost": "unitcost costprice costperitem costofgoods costofgoodssold cogs purchaseprice "
    "einkaufspreis | cost totalcost kosten cout coste costo custo inkoopprijs koszt себестоимость "
    "成本 原価",
    "date": "date datetime timestamp createdat created datum fecha data dato tarih tanggal ngay "
    "дата 日期 日付 日時 날짜 일자 | day",
    "time": "time uhrzeit zeit heure hora ora tijd godzina saat время 时间 時間 時刻 시간",
    "store": "store shop branch outlet location storelocation site restaurant pointofsale filiale "
    "laden standort magasin boutique tienda sucursal loja filial negozio puntovendita winkel "
    "butik sklep prodejna magaza sube toko cabang cuahang магазин 门店 店铺 店舗 매장",
    "customer": "customer client member user buyer shopper household loyaltycard cust kunde "
    "kunden cliente klant kund klient musteri pelanggan khachhang клиент покупатель 客户 会员 "
    "顧客 会員 고객 | email customeremail buyeremail",
    "status": "status financialstatus paymentstatus receipttype eventtype statut etat estado "
    "stato situacao статус 状态 状態 상태 trangthai",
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
    "periodday shipcountry shippingcountry billingcountry land kanal zahlungsart pays canal pais "
    "regiao paese regione regio kraj страна регион 地区 区域 渠道 地域 지역",
}
_NUMBER_WORDS = (
    "id no nr n num number nummer numer numero ref reference code codigo codice cod key ma so kod "
    "номер код 号 编号 编码 番号 コード 번호 코드"
)
_NAME_WORDS = (
    "name description desc title detail label bezeichnung nom nombre nome naam navn nazwa adi "
    "nama ten название 名 名称 명"
)
_OWNER_WORDS = "lineitem line item product order invoice transaction receipt sale sales purchase is"
_PERSONAL = re.compile(
    "name|nom|naam|mail|phone|tel[eé]?f|mobile|addr|adres|direcc|street|strasse|zip|postal|"
    "postcode|plz|note|notiz|comment|message|remark|birth|dob|geburt|nacim|cashier|server|staff|employee"
)


@dataclass(frozen=True)
class Hint:
    role: str
    rank: float  # lower is better


@dataclass(frozen=True)
class Platform:
    """An export that is known by its column names. Roles that it omits are found as usual."""

    name: str
    signs: str  # squashed names that must all be present
    roles: Mapping[str, str]  # role -> squashed names, best first
    amount_per: str | None = None
    date_order: str | None = None
    product_lines: tuple[str, str] | None = None  # a column, and its pattern on rows of products


# fmt: off
PLATFORMS = (
    Platform("Shopify", "name lineitemname lineitemquantity", {
        "basket": "name", "item": "lineitemname", "code": "lineitemsku", "date": "createdat",
        "amount": "lineitemprice", "customer": "email", "status": "financialstatus cancelledat",
    }, "unit"),
    Platform("Square", "item qty transactionid netsales", {
        "basket": "transactionid", "item": "item", "amount": "netsales", "status": "eventtype",
        "store": "location", "customer": "customerid",
    }, "line"),
    Platform("Toast", "orderid menuitem itemselectionid", {
        "basket": "orderid", "item": "menuitem", "code": "masterid itemid", "date": "orderdate",
        "amount": "netprice", "status": "void", "categories": "menugroup salescategory",
    }, "line", "month-first"),
    Platform("Loyverse", "receiptnumber receipttype item netsales", {
        "basket": "receiptnumber", "item": "item", "amount": "netsales", "store": "store",
        "status": "receipttype status", "customer": "customercontacts customername",
    }, "line"),
    Platform("Etsy", "itemname listingid orderid", {
        "basket": "orderid", "item": "itemname", "code": "listingid", "date": "saledate",
        "amount": "itemtotal", "customer": "buyer",
    }, "line", "month-first"),
    Platform("Amazon", "amazonorderid purchasedate productname", {
        "basket": "amazonorderid", "item": "productname", "code": "sku", "date": "purchasedate",
        "quantity": "quantity quantityshipped", "amount": "itemprice",
    }, "line"),
    Platform("Amazon", "orderid orderitemid purchasedate productname", {
        "basket": "orderid", "item": "productname", "code": "sku", "date": "purchasedate",
        "quantity": "quantitypurchased", "amount": "itemprice",
    }, "line"),
    Platform("Odoo", "orderlinesproduct", {
        "item": "orderlinesproduct", "amount": "orderlinessubtotal orderlinesunitprice",
    }),
    Platform("WooCommerce", "ordernumber itemname itemcost", {
        "basket": "ordernumber", "item": "itemname", "amount": "itemcost", "cost": "",
        "quantity": "quantityrefund quantity", "customer": "emailbilling",
    }, "unit"),
    Platform("Lightspeed", "receiptnumber linetype details", {
        "basket": "receiptnumber", "item": "details", "amount": "subtotal",
        "status": "linetype status", "customer": "customercode",
    }, "line", product_lines=("linetype", "^sale line$")),
)
# fmt: on


@lru_cache(maxsize=4096)
def squash(name: str) -> str:
    """A name in lower case, without accents, spaces or punctuation.

    >>> squash("Mã hóa đơn #")
    'mahoadon'
    """
    letters = unicodedata.normalize(
        "NFKD", name.casefold().translate(str.maketrans("đłıø", "dlio"))
    )
    return "".join(filter(str.isalnum, letters))


def find_platform(names: Sequence[str]) -> Platform | None:
    present = set(map(squash, names))
    return next((known for known in PLATFORMS if present.issuperset(known.signs.split())), None)


def is_personal(name: str) -> bool:
    """Whether a name with no role of its own points to people or to free text."""
    return bool(_PERSONAL.search(squash(name)))


@lru_cache(maxsize=4096)
def hint_for(name: str) -> Hint | None:
    """The role that a column's name suggests.

    >>> [hint_for(name).role for name in ("Nº de pedido", "Product ID", "Price (EUR)")]
    ['basket', 'code', 'price']
    """
    if len(name) > 80 or "%" in name:
        return None
    name = re.sub(
        r"(?i)\s(de|du|do|da|del|di|of)\s(l['’])?|[(\[].*[)\]]|\b(eur|usd|gbp|ttc|ht)\b", " ", name
    )
    name = name.replace("#", "no")
    if hint := _look_up(squash(name)):
        return hint
    hint = _look_up(squash(re.split("[/.]", name)[-1]))  # Order Lines/Quantity
    return hint and Hint(hint.role, hint.rank + 0.5)


def _look_up(word: str) -> Hint | None:
    words = _words()
    if word in words:
        return words[word]
    for rest in _without(word, _NUMBER_WORDS):
        if (hint := words.get(rest)) and hint.role == "item":
            return Hint("code", 0.5)
        if hint and hint.role in ("basket", "customer"):
            return Hint(hint.role, hint.rank - (0.5 if "id" in word else 0.4))
        if hint and hint.role in ("store", "categories"):
            return Hint(hint.role, hint.rank + 0.5)
    for rest in _without(word, _NAME_WORDS):
        if (hint := words.get(rest)) and hint.role in ("item", "store", "categories", "customer"):
            return Hint(hint.role, hint.rank + (0.5 if hint.role == "customer" else -0.5))
    for rest in _without(word, _OWNER_WORDS):
        hint = words.get(rest)
        if hint and hint.role not in ("basket", "item", "customer", "segments"):
            return Hint(hint.role, hint.rank + 0.25)
    return None


def _without(word: str, affixes: str) -> list[str]:
    found = map(squash, affixes.split())
    return [
        rest for a in found for rest in (word.removesuffix(a), word.removeprefix(a)) if rest != word
    ]


@cache
def _words() -> dict[str, Hint]:
    words = {
        word if word.isascii() else squash(word): Hint(role, rank)
        for role, ranks in _ROLE_WORDS.items()
        for rank, listed in enumerate(ranks.split("|"))
        for word in listed.split()
    }
    return {f"{word}s": hint for word, hint in words.items()} | words
