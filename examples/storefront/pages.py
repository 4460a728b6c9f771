"""The routes that show something. They change nothing in Redis but caches."""

import secrets
from datetime import UTC, datetime

from flask import Blueprint, abort, g, render_template, request, session
from redis import ResponseError

from . import catalog, keys, stories
from .guards import find

PICKS = 12

pages = Blueprint("pages", __name__)


@pages.app_template_filter()
def ago(time: datetime) -> str:
    minutes = int((datetime.now(UTC) - time).total_seconds() // 60)
    for unit, length in (("d", 24 * 60), ("h", 60), ("min", 1)):
        if minutes >= length:
            return f"{minutes // length} {unit} ago"
    return "just now"


def mark_name() -> str:
    """Where the cookie keeps the mark of the feed that this shopper last read."""
    return f"mark:{g.viewer['id']}"


@pages.app_template_global()
def unread() -> int:
    return stories.unread(g.redis, g.viewer["id"], session.get(mark_name(), "0"))


def current_budget() -> int | None:
    """The one that was last applied, on any page."""
    if "budget" in request.args:
        session["budget"] = request.args.get("budget", type=int)
    budget: int | None = session.get("budget")
    return budget


def boards() -> dict[str, object]:
    return {
        "friends": g.social.friends(5),
        "sales": g.shop.board(keys.SALES, 5),
        "trending": g.shop.board(keys.TRENDING, 5),
    }


@pages.get("/")
def home() -> str:
    budget = current_budget()
    picks = g.shop.picks(PICKS, budget)
    again = g.shop.viewed_before(PICKS - len(picks), budget) if len(picks) < PICKS else []
    return render_template("home.html", picks=picks, again=again, budget=budget, **boards())


@pages.get("/items")
def catalogue() -> str:
    budget = current_budget()
    return render_template("catalogue.html", items=g.shop.catalogue(budget), budget=budget)


@pages.get("/items/<id>")
def item(id: str) -> str:
    return render_template(
        "item.html",
        item=find(id, "item"),
        sales_rank=g.shop.sales_rank(id),
        is_favourite=g.social.is_favourite(id),
        also_viewed=g.shop.also_viewed(id, 4),
        similar=g.shop.similar(id, 4),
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
    cursor = request.args.get("cursor", "0")
    try:
        page = stories.page(g.redis, g.viewer["id"], cursor)
    except ResponseError as error:
        # The cursor comes back from the browser, and only Reco can judge it.
        if str(error).startswith("CURSOR"):
            abort(404, "There is no such page of your feed.")
        raise
    # A later page has the mark of its first page, which may be long past.
    if cursor == "0":
        session[mark_name()] = page.mark
    return render_template("feed.html", stories=page.stories, cursor=page.cursor, **boards())


@pages.get("/feed/<id>")
def story(id: str) -> str:
    story = stories.whole(g.redis, g.viewer["id"], id) or abort(404, "There is no such story.")
    return render_template("feed.html", stories=[story], cursor=None, **boards())
