"""What every request goes through: who is asking, what is refused, and the pages for errors."""

from flask import Blueprint, abort, current_app, g, render_template, request, session
from redis import RedisError
from werkzeug import Response
from werkzeug.exceptions import HTTPException, ServiceUnavailable

from . import catalog
from .newsfeed import Newsfeed
from .shop import Shop
from .social import Social

guards = Blueprint("guards", __name__)


@guards.before_app_request
def refuse_forms_of_other_sites() -> None:
    if request.method == "POST" and request.origin not in (None, request.host_url.rstrip("/")):
        abort(403, "That form came from another site.")


@guards.before_app_request
def identify_shopper() -> None:
    """Stands in for signing in: anyone may be any of the sample shoppers."""
    if request.endpoint in ("static", None):
        return
    g.redis = current_app.extensions["redis"]
    g.shoppers = catalog.listed(g.redis, "shopper")
    if not g.shoppers:
        abort(503, "The market has no data. Load it with `flask seed`.")
    g.viewer = g.shoppers.get(session.get("viewer")) or next(iter(g.shoppers.values()))
    g.shop = Shop(g.redis, g.viewer["id"])
    g.social = Social(g.redis, g.viewer["id"])
    g.newsfeed = Newsfeed(g.redis, g.viewer["id"])


@guards.before_app_request
def refuse_pages_of_another_shopper() -> None:
    """Tabs share a cookie, so a page's forms and personal links say whom it was made for."""
    if "shopper" in request.args and "viewer" in g and request.args["shopper"] != g.viewer["id"]:
        name = g.viewer["name"]
        abort(409, f"That page was for another shopper, and you are now {name}. Nothing changed.")


@guards.after_app_request
def restrict(response: Response) -> Response:
    if request.endpoint != "static":
        response.headers["Content-Security-Policy"] = "default-src 'self'; frame-ancestors 'none'"
        response.cache_control.no_store = True
    return response


@guards.app_errorhandler(HTTPException)
def explain(error: HTTPException) -> tuple[str, int, list[tuple[str, str]]]:
    return render_template("problem.html", error=error), error.code or 500, error.get_headers()


@guards.app_errorhandler(RedisError)
def explain_outage(error: RedisError) -> tuple[str, int, list[tuple[str, str]]]:
    current_app.logger.error("Redis failed: %s", error)
    return explain(ServiceUnavailable("The market cannot use its database. Try again shortly."))


def find(id: str, *kinds: str) -> catalog.Entity:
    entity = catalog.look_up(g.redis, [id])[id]
    if entity["kind"] not in kinds:
        abort(404, "There is no such item, shop or shopper.")
    return entity
