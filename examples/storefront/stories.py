"""Turns a newsfeed into stories to display.

    RECO.FEED.GET -> hydrate (cached for everyone) -> phrase (cached for the viewer) -> template

Reco is asked every time, and each cache is keyed by what its step was given. A retraction
changes that, so an entry that holds the retracted activity is not found again.
"""

from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple, TypedDict

from redis import Redis

from .cache import cached
from .catalog import Entity, look_up
from .reco import read
from .shop import NETWORK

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
    """A story as one viewer meets it, with Reco's flags for each activity shown."""

    details: Details
    verb: str
    total: int
    flags: list[list[str]]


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


def hydrate(redis: Redis, casts: list[Cast]) -> list[Details]:
    found = look_up(redis, (id for cast in casts for id in (cast.subject, *cast.objects)))
    return [
        Details(subject=found[cast.subject], objects=[found[id] for id in cast.objects])
        for cast in casts
    ]


def phrase(story: Perspective) -> Wording:
    subject, objects = story.details["subject"], story.details["objects"]
    owned = ["about_owned" in flags for flags in story.flags]
    shops = [
        "your shop" if is_owned else entity.get("shop_name", "")
        for entity, is_owned in zip(objects, owned, strict=True)
    ]

    who = subject["name"]
    if "by_viewer" in story.flags[0]:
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
        Perspective(about, story["verb"], story["count"], [act["flags"] for act in acts])
        for story, acts, about in zip(stories, shown, details, strict=True)
    ]
    wordings = cached(
        redis,
        f"{WORDING_CACHE}{viewer}:",
        perspectives,
        lambda missing: [phrase(story) for story in missing],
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


def page(redis: Redis, viewer: str, cursor: str) -> tuple[list[Story], str | None]:
    """The stories, and the cursor of the next page if there is one."""
    options = ("COUNT", STORIES_ON_A_PAGE, "CURSOR", cursor)
    reply = read(redis, "FEED.GET", NETWORK, viewer, *options)
    following = None if reply["cursor"] == "0" else reply["cursor"]
    return present(redis, viewer, reply["stories"]), following


def whole(redis: Redis, viewer: str, id: str) -> Story | None:
    reply = read(redis, "FEED.GET", NETWORK, viewer, "STORY", id, "SHOW", WHOLE_STORY)
    return next(iter(present(redis, viewer, reply["stories"])), None)
