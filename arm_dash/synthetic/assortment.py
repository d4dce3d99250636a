"""What the synthetic shop sells, where, and which of its products truly go together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from arm_dash.errors import InputError


@dataclass(frozen=True)
class Association:
    """With this `chance`, a shopper who takes `bought` also takes `also_bought`."""

    bought: str
    also_bought: str
    chance: float
    store: str | None = None
    months: tuple[int, ...] = ()

    @property
    def pair(self) -> frozenset[str]:
        return frozenset((self.bought, self.also_bought))


@dataclass(frozen=True)
class Range:
    """Products that have nothing in common but the store or the months in which they sell."""

    products: tuple[str, ...]
    store: str | None = None
    months: tuple[int, ...] = ()


@dataclass(frozen=True)
class Promotion:
    """From `start` to `end`, a basket with `bought` gains `also_bought` with this `chance`.

    With no `bought`, any basket does. With no `stores`, it runs in all of them.
    """

    bought: str | None
    also_bought: str
    chance: float
    start: str
    end: str = "9999-12-31"
    stores: tuple[str, ...] = ()


# Each store's share of the baskets, and its mean basket size.
STORES = {
    "High Street": (0.30, 4.0),
    "Retail Park": (0.25, 8.0),
    "Station": (0.25, 3.0),
    "Harbour": (0.20, 5.25),
}
SIZE_ONLY_STORES = ("High Street", "Retail Park")  # they differ in basket size and nothing else

PLANTED = (
    Association("Spaghetti", "Pasta sauce", 0.60),
    Association("Beef burgers", "Burger buns", 0.70),
    Association("Gin", "Tonic water", 0.55),
    Association("Tea bags", "Digestive biscuits", 0.30),
    Association("Bacon", "Eggs", 0.35),
    Association("Cornflakes", "Whole milk", 0.40),
    Association("Birthday cake", "Cake candles", 0.80),  # rare
    Association("Tortilla chips", "Salsa", 0.55),  # a family of three
    Association("Tortilla chips", "Guacamole", 0.30),
    Association("Salsa", "Guacamole", 0.35),
)
STORE_ONLY = Association("Croissant", "Iced coffee", 0.80, store="Station")
SEASON_ONLY = Association("Strawberries", "Double cream", 0.75, months=(6, 7, 8))
REGIONAL_RANGE = Range(("Dressed crab", "Kippers", "Mussels", "Samphire"), store="Harbour")
SEASONAL_RANGE = Range(("Mince pies", "Mulled wine", "Chestnuts", "Stollen"), months=(11, 12))
BAG = "Carrier bag"
# Pairs whose fans take one or the other on a trip, in a shop that is asked for alternatives.
ALTERNATIVES = (("Cider", "Prosecco"), ("Cola", "Lemonade"), ("Bagels", "Crumpets"))

# One customer's standing order, whose products have nothing else in common.
WHOLESALER, WHOLESALER_STORE = "C1000", "Retail Park"
STANDING_ORDER = ("Flour", "Sugar", "Olive oil", "Lemons", "Bin liners")
WALK_IN = "Walk-in"  # the till's name for every shopper with no card

# Each category's products with their prices, best seller first.
_SHELVES = {
    "Fruit": "Bananas 0.95, Strawberries 2.75, Apples 1.85, Grapes 2.25, Oranges 1.65, "
    "Lemons 0.45, Pears 1.95, Blueberries 2.45, Melon 2.15, Chestnuts 2.95",
    "Vegetables": "Potatoes 1.45, Tomatoes 1.25, Carrots 0.65, Onions 0.95, Cucumber 0.85, "
    "Peppers 1.75, Mushrooms 1.29, Broccoli 0.79, Spinach 1.55, Garlic 0.35, Samphire 2.25",
    "Dairy and eggs": "Whole milk 1.45, Eggs 2.35, Cheddar 3.49, Butter 2.19, Greek yogurt 1.75, "
    "Double cream 1.35, Oat drink 1.89, Mozzarella 1.15, Feta 2.05, Crème fraîche 1.25",
    "Bakery": "Croissant 1.15, White bread 1.25, Sourdough loaf 2.95, Bagels 1.75, Baguette 1.05, "
    "Burger buns 1.35, Crumpets 0.89, Birthday cake 11.95, Mince pies 2.45, Stollen 4.75",
    "Meat and fish": "Chicken breasts 4.95, Bacon 2.75, Beef burgers 3.95, Sausages 3.15, "
    "Ham 2.45, Salmon fillets 5.45, Lamb chops 6.75, Dressed crab 6.45, Kippers 2.85, Mussels 3.65",
    "Cupboard": "Spaghetti 0.95, Cornflakes 2.15, Baked beans 0.85, Rice 1.65, Pasta sauce 1.95, "
    "Olive oil 6.25, Porridge oats 1.35, Honey 2.95, Flour 1.09, Sugar 1.19, Peanut butter 2.29",
    "Snacks": "Milk chocolate 1.55, Tortilla chips 1.75, Digestive biscuits 1.15, Crisps 1.45, "
    "Salted nuts 1.95, Popcorn 1.25, Salsa 1.65, Guacamole 1.95, Olives 2.35",
    "Drinks": "Orange juice 2.15, Tea bags 2.65, Cola 1.85, Still water 0.75, Ground coffee 4.25, "
    "Iced coffee 2.45, Lemonade 0.99, Tonic water 1.35",
    "Alcohol": "Lager 5.25, Red wine 7.95, Gin 17.95, White wine 7.45, Cider 2.35, "
    "Prosecco 8.95, Mulled wine 5.95",
    "Frozen": "Pizza 3.25, Frozen peas 1.35, Ice cream 3.45, Oven chips 2.05, Fish fingers 2.65",
    "Household": "Toilet roll 3.95, Washing-up liquid 1.39, Kitchen roll 2.25, Toothpaste 1.99, "
    f"Bin liners 1.79, Shampoo 2.85, Cat food 4.35, Batteries 4.45, Cake candles 1.25, {BAG} 0.25",
}
_RARE = {"Birthday cake": 0.06, "Cake candles": 0.02}  # a category's best seller has 1
_FEWEST_PRODUCTS = 50


def product_table(total: int | None) -> pd.DataFrame:
    """By product name: category, price, cost, share of lines, and whether a partner may oust it."""
    table = pd.DataFrame(
        [
            (name, category, float(price), _RARE.get(name, place**-0.8))
            for category, shelf in _SHELVES.items()
            for place, entry in enumerate(shelf.split(", "), start=1)
            for name, price in [entry.rsplit(" ", 1)]
        ],
        columns=["name", "category", "price", "share"],
    ).set_index("name")
    placed_otherwise = [BAG, *REGIONAL_RANGE.products, *SEASONAL_RANGE.products]
    paired = [name for planted in (*PLANTED, STORE_ONLY, SEASON_ONLY) for name in planted.pair]
    table.loc[placed_otherwise, "share"] = 0.0

    total = total or len(table)
    if total < _FEWEST_PRODUCTS:
        raise InputError(f"The synthetic shop needs at least {_FEWEST_PRODUCTS} products.")
    if total > len(table):
        table = pd.concat([table, _long_tail(len(table), total)])
    optional = table.drop(index=[*placed_otherwise, *paired, *STANDING_ORDER])
    table = table.drop(index=optional["share"].nsmallest(len(table) - total).index)

    margins = np.random.default_rng(0).uniform(0.2, 0.45, len(table))
    return table.assign(
        cost=(table["price"] * (1 - margins)).round(2),
        share=table["share"] / table["share"].sum(),
        is_filler=~table.index.isin(paired),
    )


def _long_tail(named: int, total: int) -> pd.DataFrame:
    """Numbered products whose sales fall with their rank, by Zipf's law."""
    ranks = np.arange(named + 1, total + 1)
    return pd.DataFrame(
        {
            "category": [f"Aisle {rank % 200 + 1}" for rank in ranks],
            "price": np.random.default_rng(1).lognormal(1, 0.6, len(ranks)).round(1) + 0.25,
            "share": 0.15 * named / ranks,
        },
        index=[f"Product {rank:05}" for rank in ranks],
    ).round({"price": 2})
