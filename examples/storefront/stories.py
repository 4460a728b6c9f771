"""Turns stories into words: hydrate (cached for everyone), then phrase (cached for the viewer).

Each cache is keyed by what its step was given. A retraction changes that, so an entry that holds
the retracted activity is not found again.
"""

from typing import TypedDict

from redis import Redis

from .cache import cached
from .catalog import Entity, look_up
from .newsfeed import Story

DETAILS_CACHE = "store:cache:details:"
WORDING_CACHE = "store:cache:wording:"


class Wording(TypedDict):
    """Plain text, which the template escapes."""

    who: str
    what: str
    where: str
    captions: list[str]


def hydrate(redis: Redis, casts: list[list[str]]) -> list[list[Entity]]:
    found = look_up(redis, (id for cast in casts for id in cast))
    return [[found[id] for id in cast] for cast in casts]


def name_subjects(viewer: str, story: Story, cast: list[Entity]) -> str:
    others = {e["id"]: e for e in cast if e["id"] in story.subjects and e["id"] != viewer}
    names = ["You"] if viewer in story.subjects else []
    names += ["Your shop" if e.get("owner") == viewer else e["name"] for e in others.values()]
    if len(story.subjects) > 2:
        return f"{names[0]} and {len(story.subjects) - 1} others"
    return " and ".join(names)


def phrase(viewer: str, story: Story, cast: list[Entity]) -> Wording:
    notes = []
    for card in cast[1:]:
        shop = "your shop" if card.get("owner") == viewer else card.get("shop_name", "")
        count = story.cards[card["id"]]
        notes.append((shop, f"{count} times" if count > 1 and story.verb == "bought" else ""))

    what, where, (shop, times) = cast[1]["name"], "", notes[0]
    if len(story.objects) > 1:
        what = f"{len(story.objects)} {'shops' if story.verb == 'followed' else 'items'}"
    elif story.verb == "followed":
        what = shop or what
    elif story.verb != "listed":
        where = f"{times} from {shop}" if shop else times
    captions = [" · ".join(filter(None, note)) for note in notes]
    return Wording(
        who=name_subjects(viewer, story, cast), what=what, where=where, captions=captions
    )


def present(
    redis: Redis, viewer: str, stories: list[Story], most_cards: int | None
) -> list[tuple[Story, list[Entity], Wording]]:
    """Gives each story with its cast: its newest subject, and then what its cards show."""
    ids = [[next(iter(story.subjects)), *list(story.cards)[:most_cards]] for story in stories]
    casts = cached(redis, DETAILS_CACHE, ids, lambda missing: hydrate(redis, missing))
    wordings = cached(
        redis,
        f"{WORDING_CACHE}{viewer}:",
        list(zip(stories, casts, strict=True)),
        lambda missing: [phrase(viewer, story, cast) for story, cast in missing],
    )
    return list(zip(stories, casts, wordings, strict=True))
