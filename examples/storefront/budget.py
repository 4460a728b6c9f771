"""The most that a shopper wants to pay. The cookie keeps one amount for each shopper."""

import sys

from flask import Blueprint, flash, g, redirect, request, session, url_for
from werkzeug import Response

HIGHEST = 9999

budget = Blueprint("budget", __name__)


def price_limit(amount: float | None) -> str:
    """The value of $budget in a filter, which needs one even if the shopper has set none."""
    return str(sys.maxsize if amount is None else amount)


@budget.before_app_request
def apply_budget() -> Response | None:
    if "viewer" not in g:
        return None
    name = f"budget:{g.viewer['id']}"
    g.budget = session.get(name)
    if "budget" not in request.args or request.method != "GET":
        return None
    amount = request.args.get("budget", type=float)
    if not request.args["budget"] or (amount is not None and 0 <= amount <= HIGHEST):
        session[name] = amount
    else:
        flash(f"A budget is an amount from $0 to ${HIGHEST}, so yours has not changed.")
    # Left in the address, the amount would be applied again by the Back button.
    return redirect(url_for(str(request.endpoint), **request.view_args or {}), 303)
