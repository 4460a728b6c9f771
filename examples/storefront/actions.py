"""The routes that change something. A redirect never follows a URL that was sent."""

from typing import Any

from flask import Blueprint, abort, flash, g, redirect, request, session, url_for
from werkzeug import Response

from .catalog import look_up
from .guards import find
from .shop import DEFINITION, track

actions = Blueprint("actions", __name__)


@actions.url_defaults
def name_the_shopper(endpoint: str, values: dict[str, Any]) -> None:
    """Lets the guards refuse a form from a tab that still shows another shopper."""
    if endpoint != "actions.switch_viewer":
        values["shopper"] = g.viewer["id"]


@actions.post("/items/<id>/view")
def view(id: str) -> tuple[str, int]:
    """The item's page sends this, so that crawlers and prefetches do not count."""
    page = request.form.get("from", "")
    click = ("PAGE", page) if page in DEFINITION["pages"] else ()
    track(g.redis, g.viewer["id"], "view", [find(id, "item")["id"]], *click)
    return "", 204


@actions.post("/shown/<page>")
def shown(page: str) -> tuple[str, int]:
    named = look_up(g.redis, request.args.getlist("id"))
    ids = [id for id, entity in named.items() if entity["kind"] == "item"]
    if page not in DEFINITION["pages"] or not ids:
        abort(404, "There is no such page or item.")
    track(g.redis, g.viewer["id"], "shown", ids, "PAGE", page)
    return "", 204


@actions.post("/items/<id>/buy")
def buy(id: str) -> Response:
    item = find(id, "item")
    if g.social.is_own(item):
        abort(403, "You cannot buy from your own shop.")
    if g.shop.buy(id, request.form["token"]):
        flash(f"You bought {item['name']}. Only you and {item['shop_name']} can see that.")
    else:
        flash(f"{item['name']} is sold out, so you bought nothing.")
    return redirect(url_for("pages.item", id=id), 303)


@actions.post("/items/<id>/<any(favourite, unfavourite):action>")
def collect(id: str, action: str) -> Response:
    getattr(g.social, action)(find(id, "item")["id"])
    return redirect(url_for("pages.item", id=id), 303)


@actions.post("/profiles/<id>/<any(follow, unfollow, mute, unmute):action>")
def relate(id: str, action: str) -> Response:
    other = find(id, "shop", "shopper")
    if g.social.is_own(other):
        abort(403, f"You cannot {action} yourself or your own shop.")
    getattr(g.social, action)(other)
    return redirect(url_for("pages.profile", id=id), 303)


@actions.post("/viewer")
def switch_viewer() -> Response:
    session["viewer"] = find(request.form["viewer"], "shopper")["id"]
    return redirect(url_for("pages.feed" if "to_feed" in request.form else "pages.home"), 303)
