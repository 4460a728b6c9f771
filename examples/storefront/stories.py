"""Turns a newsfeed into stories to display.

    RECO.FEED.GET -> hydrate (cached for everyone) -> phrase (cached for the viewer) -> template

Reco is asked every time, and each cache is keyed by what its step was given. A retraction
changes that, so an entry that holds the retracted activity is not found again.
"""

from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple, TypedDict

from redis import Redis

from . import keys
from .cache import cached
from .catalog import Entity, look_up
from .reco import call, read

DETAILS_CACHE = "store:cache:details:"
WORDING_CACHE = "store:cache:wording:"
STORIES_ON_A_PAGE = 6
WHOLE_STORY = 500  # the network's LENGTH, which no story exceeds


class Cast(NamedTuple):
    """The ids that a story shows. Nothing here or in Details depends on the viewer."""

    subject: str
    objects: list[str]


class Details(TypedDict):
    subject: Entity
    objects: list[Entity]


class Perspective(NamedTuple):
    """A story as one viewer meets it, with Reco's flags for its first activity."""

    details: Details
    verb: str
    total: int
    flags: list[str]


class Wording(TypedDict):
    """Plain text, which the template escapes."""

    who: str
    did: str
    what: str
    where: str | None
    captions: list[str]


class Story(NamedTuple):
    id: str
    time: datetime
    hidden: int
    is_private: bool
    details: Details
    wording: Wording


class Page(NamedTuple):
    stories: list[Story]
    cursor: str | None
    mark: str


def hydrate(redis: Redis, casts: list[Cast]) -> list[Details]:
    found = look_up(redis, (id for cast in casts for id in (cast.subject, *cast.objects)))
    return [
        Details(subject=found[cast.subject], objects=[found[id] for id in cast.objects])
        for cast in casts
    ]


def phrase(viewer: str, story: Perspective) -> Wording:
    subject, objects = story.details["subject"], story.details["objects"]
    owned = [entity.get("owner") == viewer for entity in objects]
    shops = [
        "your shop" if is_owned else entity.get("shop_name", "")
        for entity, is_owned in zip(objects, owned, strict=True)
    ]

    who = subject["name"]
    if "by_viewer" in story.flags:
        who = "You"
    elif story.verb == "listed" and owned[0]:
        who = "Your shop"

    what, where = objects[0]["name"], None
    if story.total > 1:
        what = f"{story.total} {'shops' if story.verb == 'followed' else 'items'}"
    elif story.verb == "followed" and owned[0]:
        what = "your shop"
    elif story.verb != "listed":
        where = shops[0] or None
    return Wording(who=who, did=story.verb, what=what, where=where, captions=shops)


def present(redis: Redis, viewer: str, stories: list[dict[str, Any]]) -> list[Story]:
    shown = [story["activities"] for story in stories]
    casts = [Cast(acts[0]["subject"], [act["object"] for act in acts]) for acts in shown]
    details = cached(redis, DETAILS_CACHE, casts, partial(hydrate, redis))

    perspectives = [
        Perspective(about, story["verb"], story["count"], acts[0]["flags"])
        for story, acts, about in zip(stories, shown, details, strict=True)
    ]
    wordings = cached(
        redis,
        f"{WORDING_CACHE}{viewer}:",
        perspectives,
        lambda missing: [phrase(viewer, story) for story in missing],
    )

    return [
        Story(
            id=story["id"],
            time=datetime.fromtimestamp(acts[0]["time"] / 1000, UTC),
            hidden=story["count"] - len(acts),
            is_private="private" in acts[0]["flags"],
            details=about,
            wording=wording,
        )
        for story, acts, about, wording in zip(stories, shown, details, wordings, strict=True)
    ]


def newsfeed(viewer: str) -> tuple[str, ...]:
    """The arguments that every read starts with, so that the badge and the pages agree."""
    return keys.NETWORK, viewer, "NOTIN", keys.muted(viewer)


def page(redis: Redis, viewer: str, cursor: str) -> Page:
    options = ("COUNT", STORIES_ON_A_PAGE, "CURSOR", cursor, "WITHMARK")
    reply = read(redis, "FEED.GET", *newsfeed(viewer), *options)
    following = None if reply["cursor"] == "0" else reply["cursor"]
    return Page(present(redis, viewer, reply["stories"]), following, reply["mark"])


def whole(redis: Redis, viewer: str, id: str) -> Story | None:
    reply = read(redis, "FEED.GET", *newsfeed(viewer), "STORY", id, "SHOW", WHOLE_STORY)
    return next(iter(present(redis, viewer, reply["stories"])), None)


def unread(redis: Redis, viewer: str, mark: str) -> int:
    """The number of stories to which others have added since the mark."""
    news = ("AFTER", mark, "HIDE", "by_viewer")
    _activities, stories = call(redis, "FEED.COUNT", *newsfeed(viewer), *news)
    return int(stories)
