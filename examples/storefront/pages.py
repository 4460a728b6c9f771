"""The routes that show something. They change nothing in Redis but caches and what is unread."""

import secrets
import time

from flask import Blueprint, abort, g, render_template, request

from . import catalog, keys, stories
from .budget import price_limit
from .guards import find
from .newsfeed import Story
from .reco import call

STORIES_ON_A_PAGE = 6
CARDS_IN_A_STORY = 3

pages = Blueprint("pages", __name__)


@pages.app_template_filter()
def ago(unix_ms: int) -> str:
    minutes = int(time.time() - unix_ms / 1000) // 60
    for unit, length in (("d", 24 * 60), ("h", 60), ("min", 1)):
        if minutes >= length:
            return f"{minutes // length} {unit} ago"
    return "just now"


def boards() -> dict[str, object]:
    return {
        "friends": g.social.friends(5),
        "sales": catalog.top(g.redis, keys.SALES, 5),
        "trending": catalog.top(g.redis, keys.TRENDING, 5),
    }


@pages.get("/")
def home() -> str:
    picks, viewed = g.shop.page("home", g.budget), g.shop.page("viewed", g.budget)
    return render_template("home.html", picks=picks, viewed=viewed, **boards())


@pages.get("/items")
def catalogue() -> str:
    affordable = ("FILTER", ".price <= $budget", "PARAM", "budget", price_limit(g.budget))
    return render_template("catalogue.html", items=catalog.items(g.redis, *affordable))


@pages.get("/items/<id>")
def item(id: str) -> str:
    return render_template(
        "item.html",
        item=find(id, "item"),
        # With the board's filter, so that a removed item counts in neither.
        sales_rank=call(g.redis, "RANK", keys.SALES, id, "IN", keys.CATALOG),
        is_favourite=g.social.is_favourite(id),
        also_viewed=g.shop.page("also-viewed", g.budget, id),
        similar=g.shop.page("similar", g.budget, id),
        token=secrets.token_urlsafe(),
    )


@pages.get("/profiles")
def profiles() -> str:
    return render_template("profiles.html", shops=catalog.listed(g.redis, "shop"))


@pages.get("/profiles/<id>")
def profile(id: str) -> str:
    other = find(id, "shop", "shopper")
    sold, favourites = ("FILTER", ".shop == $id", "PARAM", "id", id), ("IN", keys.favourites(id))
    return render_template(
        "profile.html",
        other=other,
        is_own=g.social.is_own(other),
        relation=g.social.relation(id),
        items=catalog.items(g.redis, *(sold if other["kind"] == "shop" else favourites)),
    )


@pages.get("/feed")
def feed() -> str:
    remaining = g.newsfeed.stories
    if cursor := request.args.get("cursor"):
        if not cursor.partition("-")[0].isdigit():
            abort(404, "There is no such page of your feed.")
        remaining = [story for story in remaining if story.cursor <= cursor]
    older = remaining[STORIES_ON_A_PAGE].cursor if len(remaining) > STORIES_ON_A_PAGE else None
    return show_stories(remaining[:STORIES_ON_A_PAGE], CARDS_IN_A_STORY, older)


@pages.get("/feed/<id>")
def story(id: str) -> str:
    found = [story for story in g.newsfeed.stories if story.id == id]
    return show_stories(found or abort(404, "There is no such story."), None, None)


def show_stories(shown: list[Story], most_cards: int | None, older: str | None) -> str:
    g.newsfeed.mark_read(shown)
    told = stories.present(g.redis, g.viewer["id"], shown, most_cards)
    return render_template("feed.html", stories=told, cursor=older, **boards())
