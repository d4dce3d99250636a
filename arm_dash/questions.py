"""Every question that arm-dash answers, each declared once.

Its subcommand, the checks on its arguments, its place on the page, the command shown there and its
name in the library all follow from its entry. This module imports nothing heavy.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from arm_dash.declared import Option
from arm_dash.settings import DECLARED, PRODUCT_LISTS, SCOPE, Settings

VERDICTS = ("held", "not confirmed", "too few to tell")


@dataclass(frozen=True)
class Question:
    """The answer is `function(baskets, **arguments, settings=settings)`.

    That is a table, or an object with a `sentence` and tables. The argument `part` names one of
    those, and `order_by` and `verdict` arrange its rows, so the function gets none of these three.
    """

    help: str
    function: str  # by its module, under arm_dash
    settings: Collection[str]  # those that bear on it. It has flags and controls for no others
    arguments: Mapping[str, Option] = field(default_factory=dict)
    page: str | None = None  # where the tabs of dashboard/views/<its name>.py are shown
    if_empty: str = ""
    has_report: bool = False  # whether its table is one of rules, which can be an HTML report
    is_prose: bool = False  # whether it prints text for reading unless a part is asked for

    @property
    def function_name(self) -> str:
        return self.function.rpartition(".")[2]

    def checked(self, **arguments: Any) -> list[Any]:
        """These arguments in their canonical forms, or an error that says what one takes."""
        return [self.arguments[name].checked(name, value) for name, value in arguments.items()]


ON_SCOPE = tuple(Settings.declared(SCOPE))
ON_COUNTS = (*ON_SCOPE, "evidence", "within", "measures")
_LEFT_OUT = ("exclude", "include_charges")
_SHORTLISTING = ("min_evidence", "min_customers", "different_categories", "sort_by", "top")
_RANKING = (*ON_COUNTS, "include_charges", *_SHORTLISTING)
_SIZES = ("min_support", "min_count", "min_length", "max_length")
_ON_IDEAS = (
    *ON_SCOPE, *PRODUCT_LISTS, "include_charges", "within", "measures", "different_categories",
    "min_customers", "top",
)  # fmt: skip
_ON_FEEDS = (*ON_SCOPE, *(one for one in PRODUCT_LISTS if one != "require"), "include_charges")

_OFFERS = {
    "conversion": Option(
        "share", "Assumed conversion", "The share of missed baskets that an offer would win.", 0.1
    ),
    "by": Option(
        "choice", "Sort by", "Sort by what the link accounts for.", "baskets",
        {"baskets": "By baskets", "revenue": "By revenue", "profit": "By profit"},
    ),
}  # fmt: skip
_LISTS = {
    "top": Option("count", "Products in each list", "The length of each list.", 5),
    "variants": Option(
        "switch", "Allow variants", "Let a product's own colours and sizes into its list.", True
    ),
}
_FEED = {
    **_LISTS,
    "ranking": Option(
        "choice", "Ranking", "What comes first in a list.", "together",
        {"together": "Most often together", "distinctive": "Most distinctive"},
    ),
}  # fmt: skip
_RULE = {"rule": Option("rule", "Rule", "The rule's two sides.", is_required=True)}
_ORDER = {"order_by": Option("text", "Order", "Put the rows in order of this column.")}
_GROUP = "A value of that column, or a period as 2026-01-01..2026-03-31."


def _parts(**titles: str) -> dict[str, Option]:
    """The first is the default."""
    return {"part": Option("choice", "Part", "Which table.", next(iter(titles)), titles)}


QUESTIONS = {
    "rules": Question(
        "Find association rules",
        "analysis.find.find_rules",
        DECLARED,
        page="Rules",
        has_report=True,
    ),
    "ideas": Question(
        "List the links between different products that are worth acting on",
        "analysis.ideas.find_ideas",
        _ON_IDEAS,
        _OFFERS,
        page="Ideas",
        has_report=True,
    ),
    "bundles": Question("Find bundles of three", "analysis.ideas.find_bundles", _ON_IDEAS, _OFFERS),
    "ranges": Question(
        "Group each product's colours, sizes and flavours",
        "analysis.range_sets.product_ranges",
        ("where", "date_from", "date_to", *_LEFT_OUT),
        _parts(sets="Ranges that sell as a set", products="What is in each range"),
    ),
    "recommend": Question(
        'Make a "bought together" feed for every product',
        "analysis.recommendations.recommend",
        _ON_FEEDS,
        _FEED,
        page="Recommend",
    ),
    "backtest": Question(
        "Test the feed's rankings on later baskets",
        "analysis.holdout.backtest",
        _ON_FEEDS,
        {
            **_LISTS,
            "split": Option(
                "day", "Learn up to", "The last day to learn from. Default: the earlier 70%."
            ),
        },
    ),
    "suggest": Question(
        "Find the best additions to many carts",
        "analysis.recommendations.suggest",
        _ON_FEEDS,
        {
            "carts": Option(
                "baskets", "Carts", "A file of carts, in any layout that sales can have.",
                is_required=True,
            ),
            **_FEED,
        },
    ),
    "scorecard": Question(
        "Give each product's worth, best partner and nearest alternative",
        "analysis.scorecard.product_scorecard",
        (*ON_SCOPE, *_LEFT_OUT, "within", "min_evidence", "top"),
        _ORDER,
        page="Products",
    ),
    "product": Question(
        "Find what sells with a product or cart",
        "analysis.partners.find_partners",
        (*_RANKING, "exclude"),
        {
            "products": Option(
                "products", "A product, or a few as a cart", "The product, or one of a cart.",
                is_required=True, flag="product",
            ),
            "direction": Option(
                "choice", "Direction", "What sells with it, or what leads to it.", "with",
                {"with": "What sells with it", "leads_to": "What leads to it"},
            ),
        },
        page="Products",
        if_empty="No other product shares a basket with that and passes the filters.",
        has_report=True,
    ),
    "alternatives": Question(
        "Find what a product's buyers take on other trips",
        "analysis.scorecard.find_alternatives",
        (*ON_SCOPE, *_LEFT_OUT, "top"),
        {"product": Option("product", "Product", "The product.", is_required=True)},
    ),
    "matrix": Question(
        "Tabulate lift between the top products",
        "analysis.matrix.lift_matrix",
        (*ON_SCOPE, *_LEFT_OUT, "within"),
        {
            "size": Option("count", "How many", "How many of the top products.", 20),
            "measure": Option(
                "choice", "Measure", "What the cells hold.", "lift",
                {"adjusted_lift": "Adjusted lift", "lift": "Lift"},
            ),
        },
        page="Products",
        if_empty="Every product is excluded or is a charge.",
    ),
    "compare": Question(
        "Compare two stores, segments or periods",
        "analysis.compare.compare",
        DECLARED,
        {
            "column": Option(
                "column", "Compare by", 'A store or segment column, or "date".',
                is_required=True, flag="by",
            ),
            "first": Option("texts", "First", _GROUP, is_required=True),
            "second": Option("texts", "Second", _GROUP, is_required=True),
            **_parts(rules="Links", products="Products that simply sell more"),
            **_ORDER,
        },
        page="Compare",
    ),
    "when": Question(
        "Find the best pair in each daypart of each weekday",
        "analysis.timing.best_by_time",
        {*_ON_IDEAS, "min_evidence"} - {"measures", "top"},
        page="Compare",
    ),
    "before-after": Question(
        "Test whether a promotion or a shelf move changed a rule's attach rate",
        "analysis.before_after.before_after",
        ON_SCOPE,
        {
            **_RULE,
            "date": Option(
                "day", "First day of the change", "The first day of the change.",
                is_required=True, flag="start",
            ),
            "end": Option("day", "Last day, if it has ended", "Its last day, if it has ended."),
            "control": Option("texts", "Stores left alone", "A store that was left alone.", ()),
            **_parts(summary="The answer", weeks="Week by week"),
        },
        page="Compare",
    ),
    "holdout": Question(
        "Check the strong rules on later baskets",
        "analysis.holdout.check_holdout",
        DECLARED,
        {
            "verdict": Option(
                "choice", "Verdict", "Keep only the rules with this verdict.",
                choices={verdict: verdict.capitalize() for verdict in VERDICTS},
            ),
            **_ORDER,
        },
        page="Compare",
    ),
    "explain": Question(
        "Show one rule in detail",
        "analysis.detail.rule_detail",
        ON_COUNTS,
        _RULE | _parts(
            measures="Measures", counts="Counts",
            sizes="By the number of other products in the basket", baskets="Baskets that hold it",
        ),
        is_prose=True,
    ),
    "baskets": Question(
        "List all the baskets behind one rule", "analysis.detail.rule_baskets", ON_SCOPE, _RULE,
        if_empty="No basket holds this rule.",
    ),
    "trend": Question("Follow one rule over time", "analysis.detail.rule_trend", ON_SCOPE, _RULE),
    "timing": Question(
        "Show at which times one rule sells", "analysis.timing.rule_timing", ON_SCOPE, _RULE
    ),
    "what-if": Question(
        "Price one rule's missed baskets",
        "analysis.detail.what_if",
        ON_SCOPE,
        {
            **_RULE,
            "conversion": Option(
                "share", "Conversion",
                "The share of the baskets without the right side that you assume would add it.",
                is_required=True,
            ),
        },
    ),
    "drill": Question(
        "List the product pairs behind a category rule",
        "analysis.partners.product_pairs",
        _RANKING,
        _RULE,
        if_empty="No products of those categories share a basket and pass the filters.",
    ),
    "pinned": Question(
        "Count a settings file's pinned rules afresh",
        "export.pins.pinned_rules",
        DECLARED,
        page="Shortlist",
        if_empty="The settings file has no pins. Pin rules on the page, and save it again.",
        has_report=True,
    ),
    "inspect": Question(
        "Show how the files are read",
        "reading.read.read_export",
        (),
        _parts(account="Account", rows="First rows", products="Top products", sizes="Basket sizes"),
        page="Data",
        is_prose=True,
    ),
    "itemsets": Question(
        "Find frequent itemsets",
        "analysis.find.find_itemsets",
        (*ON_SCOPE, *_SIZES, *_LEFT_OUT, "require", "engine", "top"),
        {
            "kind": Option(
                "choice", "Kind",
                "Closed ones lose baskets whatever is added. Maximal ones then fall below the "
                "minimum support.", "all",
                {"all": "All", "closed": "Closed", "maximal": "Maximal"},
            ),
        },
        page="Data",
        if_empty="No itemset passes. Lower the minimum support or the minimum length.",
    ),
}  # fmt: skip
