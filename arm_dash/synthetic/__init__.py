"""An invented grocer's sales, as `shop_lines` or `write_shop`, and the truths planted in them."""

from arm_dash.synthetic.assortment import (
    ALTERNATIVES,
    BAG,
    PLANTED,
    REGIONAL_RANGE,
    SEASON_ONLY,
    SEASONAL_RANGE,
    SIZE_ONLY_STORES,
    STANDING_ORDER,
    STORE_ONLY,
    WALK_IN,
    WHOLESALER,
    Promotion,
)
from arm_dash.synthetic.shop import LINES_PER_BASKET, Shop, shop_lines, write_shop

__all__ = [
    "ALTERNATIVES", "BAG", "LINES_PER_BASKET", "PLANTED", "REGIONAL_RANGE", "SEASONAL_RANGE",
    "SEASON_ONLY", "SIZE_ONLY_STORES", "STANDING_ORDER", "STORE_ONLY", "WALK_IN", "WHOLESALER",
    "Promotion", "Shop", "shop_lines", "write_shop",
]  # fmt: skip
