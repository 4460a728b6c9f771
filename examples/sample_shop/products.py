"""The products, and which of them suit each other."""

import random
from dataclasses import dataclass
from itertools import product

# The price of each kind, and the kinds that shoppers go on to from it.
KINDS = {
    "mug": (18, ["teapot", "tin", "mug", "jug"]),
    "teapot": (46, ["mug", "tin", "jug"]),
    "bowl": (24, ["jug", "mug", "bowl"]),
    "jug": (32, ["bowl", "vase", "mug"]),
    "vase": (38, ["candle", "plant", "jug"]),
    "tin": (12, ["teapot", "mug"]),
    "candle": (16, ["vase", "plant", "candle"]),
    "plant": (28, ["cactus", "vase", "candle"]),
    "cactus": (14, ["plant", "candle"]),
}
COLOURS = {
    "clay": "#c2603c",
    "ochre": "#cf9327",
    "moss": "#5f8149",
    "teal": "#2f7f80",
    "indigo": "#4056b0",
    "rose": "#c4647a",
    "slate": "#5a7b9c",
}
MAKERS = ["Kiln Lane", "Two Rivers", "Fernhouse", "Old Yard"]


@dataclass(frozen=True)
class Product:
    id: int
    name: str
    kind: str
    colour: str
    brand: str
    price: int
    margin: float
    stock: int


def make_products(rng: random.Random) -> list[Product]:
    return [
        Product(
            id=id,
            name=f"{colour.capitalize()} {kind}",
            kind=kind,
            colour=colour,
            brand=rng.choice(MAKERS),
            price=KINDS[kind][0] + rng.randrange(-3, 9),
            margin=rng.randrange(10, 50) / 100,
            stock=0 if id % 11 == 0 else rng.randrange(1, 40),
        )
        for id, (kind, colour) in enumerate(product(KINDS, COLOURS), start=101)
    ]


def affinity(seen: Product, other: Product) -> float:
    """How well `other` suits someone who has looked at `seen`, from 0 to 1."""
    if other == seen:
        return 0
    of_kind = 1 if other.kind in KINDS[seen.kind][1] else 0.1
    of_colour = 1 if other.colour == seen.colour else 0.25
    return of_kind * of_colour
