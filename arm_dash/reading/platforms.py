"""Exports that are known by their column names."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from arm_dash.reading.headings import squash


@dataclass(frozen=True)
class Platform:
    """Names are squashed. Roles that a platform omits are found as usual."""

    name: str
    signs: str  # names that must all be present
    roles: Mapping[str, str]  # role -> names, best first
    amount_per: str | None = None
    date_order: str | None = None
    order_discount: str | None = None  # the order's whole discount, its lines' own included
    subtotal: str | None = None  # what the order's lines come to after discounts


# fmt: off
PLATFORMS = (
    Platform("Shopify", "name lineitemname lineitemquantity", {
        "basket": "name", "item": "lineitemname", "code": "lineitemsku", "date": "createdat",
        "amount": "lineitemprice", "customer": "email", "status": "financialstatus cancelledat",
        "discount": "lineitemdiscount discountamount",
    }, "unit", order_discount="discountamount", subtotal="subtotal"),
    Platform("Square", "item qty transactionid netsales", {
        "basket": "transactionid", "item": "item", "amount": "netsales", "status": "eventtype",
        "quantity": "qty", "store": "location", "customer": "customerid", "discount": "",
    }, "line"),
    Platform("Toast", "orderid menuitem itemselectionid", {
        "basket": "orderid", "item": "menuitem", "code": "masterid itemid", "date": "orderdate",
        "amount": "netprice", "status": "void", "categories": "menugroup salescategory",
        "discount": "",
    }, "line", "month-first"),
    Platform("Loyverse", "receiptnumber receipttype item netsales", {
        "basket": "receiptnumber", "item": "item", "amount": "netsales", "store": "store",
        "status": "receipttype status", "customer": "customercontacts customername",
        "discount": "",
    }, "line"),
    Platform("Etsy", "itemname listingid orderid", {
        "basket": "orderid", "item": "itemname", "code": "listingid", "date": "saledate",
        "amount": "itemtotal", "customer": "buyer", "discount": "discountamount",
    }, "line", "month-first", order_discount="discountamount"),
    Platform("Amazon", "amazonorderid purchasedate productname", {
        "basket": "amazonorderid", "item": "productname", "code": "sku", "date": "purchasedate",
        "quantity": "quantity quantityshipped", "amount": "itemprice",
        "discount": "itempromotiondiscount",
    }, "line"),
    Platform("Amazon", "orderid orderitemid purchasedate productname", {
        "basket": "orderid", "item": "productname", "code": "sku", "date": "purchasedate",
        "quantity": "quantitypurchased", "amount": "itemprice", "discount": "itempromotiondiscount",
    }, "line"),
    Platform("Odoo", "orderlinesproduct", {
        "item": "orderlinesproduct", "amount": "orderlinessubtotal orderlinesunitprice",
    }),
    Platform("WooCommerce", "ordernumber itemname itemcost", {
        "basket": "ordernumber", "item": "itemname", "amount": "itemcost", "cost": "",
        "quantity": "quantityrefund quantity", "customer": "emailbilling", "discount": "",
    }, "unit"),
    Platform("Lightspeed", "linetype details sku", {"item": "details", "discount": ""}, "line"),
)
# fmt: on


def find_platform(names: Iterable[str]) -> Platform | None:
    present = set(map(squash, names))
    return next((known for known in PLATFORMS if present.issuperset(known.signs.split())), None)
