"""The names of the shop's Redis keys."""

SHOP = "store:shop"
NETWORK = "store:network"
COLLECTORS = "store:collectors"  # shoppers, by their number of favourites

# shop.toml names these too.
CATALOG = "store:catalog"
BOUGHT_TOGETHER = "store:bought-together"  # an index that a nightly job would load
SALES = "store:sales"
TRENDING = "store:trending"


def history(shopper: str) -> str:
    return f"store:history:{shopper}"


def favourites(shopper: str) -> str:
    return f"store:favourites:{shopper}"


def muted(shopper: str) -> str:
    return f"store:muted:{shopper}"


def already_read(shopper: str) -> str:
    return f"store:read:{shopper}"


def order(shopper: str, token: str) -> str:
    return f"store:order:{shopper}:{token}"
