"""The routes that show something. They change nothing in Redis but caches and what is unread."""

import secrets
import time

from flask import Blueprint, abort, g, render_template, request

from . import catalog, keys, stories
from .guards import find
from .newsfeed import Story

PICKS = 12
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
        "sales": g.shop.board(keys.SALES, 5),
        "trending": g.shop.board(keys.TRENDING, 5),
    }


@pages.get("/")
def home() -> str:
    picks = g.shop.picks(PICKS, g.budget)
    again = g.shop.viewed_before(PICKS - len(picks), g.budget) if len(picks) < PICKS else []
    return render_template("home.html", picks=picks, again=again, **boards())


@pages.get("/items")
def catalogue() -> str:
    return render_template("catalogue.html", items=g.shop.catalogue(g.budget))


@pages.get("/items/<id>")
def item(id: str) -> str:
    return render_template(
        "item.html",
        item=find(id, "item"),
        sales_rank=g.shop.sales_rank(id),
        is_favourite=g.social.is_favourite(id),
        also_viewed=g.shop.also_viewed(id, 4, g.budget),
        similar=g.shop.similar(id, 4, g.budget),
        token=secrets.token_urlsafe(),
    )


@pages.get("/profiles")
def profiles() -> str:
    return render_template("profiles.html", shops=catalog.listed(g.redis, keys.SHOPS))


@pages.get("/profiles/<id>")
def profile(id: str) -> str:
    other = find(id, "shop", "shopper")
    return render_template(
        "profile.html",
        other=other,
        is_own=g.social.is_own(other),
        relation=g.social.relation(id),
        items=g.shop.sold_by(id) if other["kind"] == "shop" else g.shop.favourites_of(id),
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
