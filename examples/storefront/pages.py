"""The routes. GET changes nothing but caches, and a redirect never follows a URL that was sent."""

from datetime import UTC, datetime

from flask import (
    Blueprint,
    abort,
    current_app,
    flash,
    g,
    redirect,
    render_template,
    request,
    session,
    url_for,
)
from redis import ResponseError
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from . import catalog, stories
from .shop import SALES, TRENDING, Shop

pages = Blueprint("pages", __name__)


@pages.before_app_request
def identify_shopper() -> None:
    """Stands in for signing in: anyone may be any of the sample shoppers."""
    if request.endpoint == "static":
        return
    g.redis = current_app.extensions["redis"]
    g.shoppers = catalog.shoppers(g.redis)
    g.viewer = g.shoppers.get(session.get("viewer")) or next(iter(g.shoppers.values()))
    g.shop = Shop(g.redis, g.viewer["id"])


@pages.before_request
def refuse_forms_of_other_sites() -> None:
    if request.method == "POST" and request.origin not in (None, request.host_url.rstrip("/")):
        abort(403)


@pages.after_request
def restrict(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = "default-src 'self'; frame-ancestors 'none'"
    response.cache_control.no_store = True
    return response


@pages.app_errorhandler(404)
def not_found(error: HTTPException) -> tuple[str, int] | HTTPException:
    return (render_template("missing.html"), 404) if "viewer" in g else error


@pages.app_template_filter()
def ago(time: datetime) -> str:
    minutes = int((datetime.now(UTC) - time).total_seconds() // 60)
    for unit, length in (("d", 24 * 60), ("h", 60), ("min", 1)):
        if minutes >= length:
            return f"{minutes // length} {unit} ago"
    return "just now"


def find(kind: str, id: str) -> catalog.Entity:
    entity = catalog.look_up(g.redis, [id])[id]
    if entity["kind"] != kind:
        abort(404)
    return entity


def boards() -> dict[str, object]:
    return {"sales": g.shop.board(SALES, 5), "trending": g.shop.board(TRENDING, 5)}


@pages.get("/")
def home() -> str:
    return render_template("home.html", picks=g.shop.picks(12), **boards())


@pages.get("/items/<id>")
def item(id: str) -> str:
    item = find("item", id)
    return render_template(
        "item.html", item=item, standing=g.shop.standing(item), similar=g.shop.similar(id, 4)
    )


@pages.get("/feed")
def feed() -> str:
    try:
        page, cursor = stories.page(g.redis, g.viewer["id"], request.args.get("cursor", "0"))
    except ResponseError as error:
        # The cursor comes back from the browser, and only Reco can judge it.
        if str(error).startswith("CURSOR"):
            abort(404)
        raise
    return render_template("feed.html", stories=page, cursor=cursor, **boards())


@pages.get("/feed/<id>")
def story(id: str) -> str:
    story = stories.whole(g.redis, g.viewer["id"], id) or abort(404)
    return render_template("feed.html", stories=[story], cursor=None, **boards())


@pages.post("/items/<id>/view")
def view(id: str) -> tuple[str, int]:
    """The item's page sends this, so that crawlers and prefetches do not count."""
    g.shop.view(find("item", id)["id"])
    return "", 204


@pages.post("/items/<id>/<any(buy, favourite, unfavourite, follow, unfollow):action>")
def act(id: str, action: str) -> Response:
    item = find("item", id)
    match action:
        case "buy":
            g.shop.buy(id)
            flash(f"You bought {item['name']}. No money changed hands.")
        case "favourite":
            g.shop.favourite(id)
        case "unfavourite":
            g.shop.unfavourite(id)
        case "follow":
            g.shop.follow(item["shop"])
        case "unfollow":
            g.shop.unfollow(item["shop"])
    return redirect(url_for(".item", id=id), 303)


@pages.post("/viewer")
def switch_viewer() -> Response:
    session["viewer"] = find("shopper", request.form["viewer"])["id"]
    return redirect(url_for(".feed" if "to_feed" in request.form else ".home"), 303)
