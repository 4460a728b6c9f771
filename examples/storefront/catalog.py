"""Shoppers, shops and items by id. Reco's catalogue also stands in for the site's database."""

import json
from collections.abc import Iterable
from typing import NotRequired, TypedDict

from redis import Redis

from .keys import CATALOG, SALES
from .reco import call, read

ALL = 10_000  # more than the market has of anything


class Entity(TypedDict):
    id: str
    kind: str
    name: str
    tone: str
    art: NotRequired[str]
    price: NotRequired[int]
    stock: NotRequired[int]
    about: NotRequired[str]
    shop: NotRequired[str]
    shop_name: NotRequired[str]
    owner: NotRequired[str]


def look_up(redis: Redis, ids: Iterable[str]) -> dict[str, Entity]:
    """One round trip. Feeds and histories outlive things, so an unknown id gets a stand-in."""
    wanted = list(dict.fromkeys(ids))
    records = call(redis, "CATALOG.GET", CATALOG, *wanted) if wanted else []
    return {
        id: json.loads(record)
        if record
        else Entity(id=id, kind="gone", name="something no longer here", tone="slate")
        for id, record in zip(wanted, records, strict=True)
    }


def top(redis: Redis, key: str, count: int, *options: str | int) -> list[tuple[Entity, float]]:
    """The first entries of a ranked list that are still in the catalogue, with their scores."""
    in_catalog = ("IN", CATALOG, "ATTRS", CATALOG, "WITHATTRS")
    entries = read(redis, "TOPN", key, count, *options, *in_catalog)
    return [(entity, score) for _id, score, entity in entries]


def items(redis: Redis, *options: str | int) -> list[Entity]:
    """Best sellers first. Every item is on that board, even with no sales."""
    return [item for item, _sold in top(redis, SALES, ALL, *options)]


def listed(redis: Redis, kind: str) -> dict[str, Entity]:
    of_kind = ("BY", "position", "ASC", "FILTER", ".kind == $kind", "PARAM", "kind", kind)
    return {entity["id"]: entity for entity, _position in top(redis, CATALOG, ALL, *of_kind)}
