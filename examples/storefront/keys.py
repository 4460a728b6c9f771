"""The names of the shop's Redis keys."""

CATALOG = "store:catalog"  # a hash from id to JSON, which is also what ATTRS reads
SHOPPERS = "store:shoppers"
SHOPS = "store:shops"

# Two indexes that a nightly job would load, and a live one that learns from each view.
BOUGHT_TOGETHER = "store:bought-together"
LOOK_ALIKE = "store:look-alike"
VIEWED_TOGETHER = "store:viewed-together"

SALES = "store:sales"
TRENDING = "store:trending"
COLLECTORS = "store:collectors"  # shoppers, by their number of favourites

NETWORK = "store:network"


def viewed(shopper: str) -> str:
    return f"store:viewed:{shopper}"


def bought(shopper: str) -> str:
    return f"store:bought:{shopper}"


def favourites(shopper: str) -> str:
    return f"store:favourites:{shopper}"


def muted(shopper: str) -> str:
    return f"store:muted:{shopper}"


def already_read(shopper: str) -> str:
    return f"store:read:{shopper}"


def order(shopper: str, token: str) -> str:
    return f"store:order:{shopper}:{token}"
