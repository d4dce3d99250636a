"""The words that tills and web shops use in cells, in the commoner languages."""

import re
import unicodedata


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ROW_LABEL = r"^([A-Za-z]+ ?)?\d+ ?[:.)] +"

PLACEHOLDERS = ("nan", "NaN", "NULL", "null", "None", "NONE", "NA", "N/A", "#N/A")
# A spreadsheet's error in any language, such as #REF! or #ДЕЛ/0!, or what is typed for "unknown".
NO_VALUE = r"(?-i)^(#[^a-z\s]+[!?]|#NV|#[NН]/[DД]|###+|Err:\d{3}|(?i:n/a|tb[acd])|[-–—])$"

# Customers who are nobody in particular.
ANONYMOUS = (
    r"^\W*(guest|walk.?in|anon(ymous|ym|imo)?|cash|counter|unknown|default|general|generic|retail|no|"
    r"none|n/?a|non.?member|not (set|provided|available)|gast|laufkund\w+|barverkauf|umum|"
    r"(cliente|consumidor) (final|general|gen[eé]rico|contado)|散客|非会员|0+|1?-1?|9{4,})?"
    r"([ _-]?(customer|client|sales?|user|guest|checkout))?\W*$"
)

# The cells of a one-hot table or of a flag column, in lower case.
PRESENT = _words(
    "1 1.0 true t yes y x ✓ ✔ ja j wahr waar oui vrai si sí sì sim verdadero verdadeiro vero tak "
    "evet да истина 是 はい có checked selected bought purchased present on ya"
)
ABSENT = _words(
    "0 0.0 false f no n - – ? nein nee falsch onwaar non faux não nao falso nie hayır нет ложь 否 "
    "いいえ không unchecked unselected absent off tidak"
) | {"", "not checked", "not selected", "not bought", "not purchased", "not present"}

# The start of each month's name.
MONTHS = (
    "jan|jän|ene|gen|sty|янв|oca",
    "feb|fév|fev|lut|фев|şub",
    "mar|mär|mrz|mrt|maa|мар",
    "apr|avr|abr|kwi|апр|nis",
    "may|mai|mag|mei|maj|мая|май",
    "jun|juin|giu|cze|июн|haz",
    "jul|juil|lug|lip|июл|tem",
    "aug|aoû|aou|ago|sie|авг|ağu",
    "sep|set|wrz|сен|eyl",
    "oct|okt|ott|out|paź|окт|eki",
    "nov|lis|ноя|kas",
    "dec|dez|déc|dic|des|gru|дек|ara",
)

TOTALS = (
    "(grand |sub|sub-|sub |sous-|net |daily |day |order |report |invoice |receipt )"
    "?totals?|totale[sn]?|totaal|"
    "totalt|sum|summa|suma|(gesamt|zwischen|end|tages)?summe|gesamt(ergebnis|betrag)?|insgesamt|"
    "total (général|general|geral|generale)|razem|celkem|toplam|genel toplam|итого|всего|"
    "合计|总计|小计|合計|総計|小計|합계|총계|tổng|tổng cộng"
)
TOTAL_LINE = rf"^({TOTALS})( (for|of)( the| this)? (order|invoice|receipt|day)\b.*)?:?$"
RULE = r"^[-=:+| ]*[-=]{3}[-=:+| ]*$"  # under the header of a Markdown table or of SQL output
TOTAL_ROW = rf"^\s*(({TOTALS})([\s:(].*)?|.* total|all)\s*$"  # for cells that name no product

# Statuses. A cancelled line never was a sale. A return is a line of its own that undoes one.
CANCELLED = (
    r"(^|[\s_:(-])(cancel(l?ed|lation|ad[oa]|lato)?|void(ed)?|refunded|returned|deleted|failed|"
    "declined|rejected|abandoned|aborted|expired|reversed|draft|quotation|quote|trash|storniert|"
    "erstattet|abgebrochen|annul(ée?|ee?|lat[oa]|ation|eret|ert)|anul(ad[oa]|owan[eoya])|"
    "remboursée?|reembolsad[oa]|rimborsat[oa]|devuelt[oa]|devolvid[oa]|estornad[oa]|geannuleerd|"
    "terugbetaald|makulerad|zrušeno|iptal|отмен[её]н[ао]?|已?取消|作废|已退款|キャンセル|취소|hủy|"
    r"huỷ|batal|dibatalkan)($|[\s_.,:)-])"
)
NOT_CANCELLED = (
    r"partial|teilweise|parcial|(^|[\s_])(not?|non|nicht)[\s_-]+(cancel|void|refund|return|storn)|"
    r"(return|refund|cancel)\w*[\s_-]+(rejected|declined|denied|failed|request|cancel|expired)"
)
ON_LOAN = "loan|overdue|borrow|checked.?out|rented|on hire|issued"  # where "returned" is no refund

# What sort of line it is.
GOODS_LINE = "^((sales?|order|invoice).?(line|item)|line.?item)$"  # so a bare Sale is its header
GOODS = f"^(items?|products?|goods|sales?|artikel|purchase|buy)$|{GOODS_LINE}"
SALE = (
    r"^(sold|order|invoice|payment|ok|paid|closed|completed?|delivered|shipped|success(ful)?|"
    f"verkauf|rechnung|vente|venta|venda)$|{GOODS}"
)
NOT_GOODS = (
    "^(payments?|tender(ed)?|change|(sub.?)?total|header|zahlung|paiement|pago|pagamento|"
    "(page.?)?view|pv|click|fav|wishlist|((add.?to|remove.?from).?)?cart)$"
)
DISCOUNT_LINE = r"discount|promo|coupon|voucher|markdown|rabatt|remise|descuento|desconto"
RETURN = (
    "^(refund|return|credit (note|memo)|storno|retoure?|rückgabe|gutschrift|erstattung|avoir|"
    "remboursement|devolución|devolucion|devolução|reembolso|reso|rimborso|retur|zwrot|iade|"
    r"возврат|退货|退款|返品|반품|환불|trả hàng)s?\.?$"
)

# A name is a charge if it holds a charge word and otherwise only qualifiers and numbers.
_CHARGE_WORDS = _words(
    "postage shipping shipment delivery carriage freight handling fee fees charge charges "
    "surcharge commission tip tips gratuity discount discounts coupon rebate adjust adjustment "
    "adjustments rounding tax taxes vat gst downpayment versand versandkosten lieferung "
    "liefergebühr lieferkosten fracht gebühr gebühren trinkgeld rabatt nachlass pfand rundung "
    "zuschlag frais livraison expédition pourboire remise réduction envío envio portes gastos "
    "propina descuento recargo comisión frete taxa gorjeta desconto spedizione consegna mancia "
    "sconto coperto verzendkosten bezorgkosten korting fooi statiegeld frakt fragt rabat dostawa "
    "wysyłka przesyłka napiwek doprava poštovné sleva kargo indirim ongkir diskon доставка скидка "
    "чаевые 运费 配送费 服务费 包装费 折扣 小费 送料 手数料 値引 値引き 割引 배송비 할인 phí"
)
_CHARGES_WHEN_ALONE = _words("manual samples courier porto markdown service p&p s&h")
MAY_BE_CHARGE = "|".join(sorted(_CHARGE_WORDS | _CHARGES_WHEN_ALONE))  # a quick first test
_CHARGES_WHEN_LAST = _words("fee fees surcharge commission gratuity gebühr")
_CHARGE_QUALIFIERS = _words(
    "and of for on to the off p standard express economy priority next same day overnight free "
    "flat rate local home international domestic uk us eu europe worldwide first second class st "
    "nd tracked signed ground air saturday mail courier manual dhl ups usps fedex dpd gls amazon "
    "ebay etsy paypal dotcom online bank card credit payment transaction processing service "
    "services packing packaging admin booking cover restocking late bad debt order sales sale "
    "price cost costs staff employee member loyalty student senior customer promo promotional "
    "global code cash auto automatic added included entry extra additional minimum small fuel "
    "cruk und inland ausland mitarbeiter de du d port di spese costi costo coste y a domicilio "
    "entrega serviço servicio estándar gratis gratuite koszt giao hàng vận chuyển"
)

CARRIER_BAG = (
    r"^(\S*\d\S* )?((small|large|big|paper|plastic|reusable|single.use) )*"
    r"((carrier|shopping|checkout|grocery) )?bags?( for life)?( \W*(small|large|\S*\d\S*)\W*)?$|"
    r"\bcarrier bags?\b|^(trage|einkaufs|papier|plastik)?(tasche|tüte)$|^sac( plastique| papier)?$|"
    r"^bolsa( de plástico| de papel)?$|^(sacola|sacchetto|reklamówka|poşet|пакет|购物袋|レジ袋|"
    r"봉투)$"
)

_WORD = re.compile(r"[^\W\d]+")
_DETAILS = re.compile(r"([:(]| [-–] ).*")  # as in "Shipping (Royal Mail)"
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ufffe\uffff]")


def is_flag(cell: str) -> bool:
    return cell.casefold() in PRESENT or cell.casefold() in ABSENT


def tidy_name(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def name_key(name: str) -> str:
    """What two tidy names share if they differ only in letter case or width."""
    return (name if name.isascii() else unicodedata.normalize("NFKC", name)).casefold()


def is_charge(name: str) -> bool:
    """Whether a name is all about postage, a fee, a tip, a discount or an adjustment.

    >>> is_charge("Next Day Carriage"), is_charge("FRENCH CARRIAGE LANTERN")
    (True, False)
    """
    name = name.lower()
    if name in _CHARGES_WHEN_ALONE:
        return True
    if _CHARGE_WORDS.isdisjoint(words := _WORD.findall(_DETAILS.sub("", name))):
        return False
    qualified = all(word in _CHARGE_WORDS or word in _CHARGE_QUALIFIERS for word in words)
    return qualified or words[-1] in _CHARGES_WHEN_LAST
