"""What the storefront says when a tab is stale, the shopper is offline or Redis is down."""

import pytest
from browsing import click, open_item
from playwright.sync_api import expect
from redis import Redis
from servers import running_server, state_of

from storefront.seed import seed


def take_errors(errors, text):
    assert errors and all(text in error for error in errors), errors
    errors.clear()


@pytest.mark.parametrize(
    "path, role, name",
    [
        ("/items/204", "button", "Buy"),
        ("/items/204", "button", "Favourite"),
        ("/profiles/user:wren", "button", "Unfollow"),
        ("/profiles/user:wren", "button", "Mute"),
        ("/items", "button", "Apply"),
        ("/feed", "link", "View 2 more"),
        ("/feed", "link", "Older stories"),
    ],
)
def test_an_older_tab_does_not_act_as_the_new_shopper(page, server, errors, path, role, name):
    # Neither impressions nor a view may race with the switch. A reload of an item sends no view.
    page.context.route("**/shown/*", lambda route: route.fulfill(status=204))
    open_item(page, 204)
    page.goto(path)
    newer = page.context.new_page()
    newer.goto("/")
    click(newer, "Shop as Fox")

    before = state_of(server.redis)
    click(page, name, role)
    expect(page.locator(".lead")).to_contain_text("for another shopper, and you are now Fox")
    assert state_of(server.redis) == before
    take_errors(errors, "409")


def test_view_more_says_when_it_is_offline_and_works_again_later(page, errors):
    page.goto("/feed")
    more = page.get_by_role("link", name="View 2 more")
    page.context.set_offline(True)
    more.click()
    expect(page.get_by_role("alert")).to_contain_text("Check your connection")
    page.context.set_offline(False)
    more.click()
    expect(page.locator(".story").first.locator(".card")).to_have_count(5)
    expect(page.get_by_role("alert")).to_have_count(0)
    take_errors(errors, "ERR_INTERNET_DISCONNECTED")


def test_pages_and_forms_explain_that_redis_is_down(page, app, errors, tmp_path):
    with running_server(tmp_path) as doomed:
        seed(doomed.redis)
        app.extensions["redis"] = Redis.from_url(doomed.url, decode_responses=True)
        open_item(page, 201)

    click(page, "Buy")
    expect(page.locator(".lead")).to_contain_text("cannot use its database")
    for path in ("/", "/items", "/items/101", "/profiles", "/feed"):
        assert page.goto(path).status == 503
        expect(page.locator(".lead")).to_contain_text("cannot use its database")
    take_errors(errors, "503")
