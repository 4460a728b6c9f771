"""The storefront in headless Chromium. SCREENSHOTS=directory keeps a picture of each page."""

import json
import os
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from storefront.catalog import CATALOG

MARKUP = '<img src=x onerror="alert(1)"> & </b>{{ 7*7 }}'


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which(os.environ.get("CHROMIUM") or "chromium")
    assert chromium, "chromium is not on PATH; install it, or name a browser in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def site(app):
    web = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=web.serve_forever, args=[0.02]).start()
    yield f"http://127.0.0.1:{web.port}"
    web.shutdown()


@pytest.fixture
def page(browser, site):
    """Fails the test on any error in the console, which includes whatever the CSP blocked."""
    errors = []
    with browser.new_context(base_url=site) as context:
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", errors.append)
        yield page
    assert errors == []


def click(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def view(page, name):
    with page.expect_response("**/view"):
        page.locator(".name", has_text=name).first.click()


def board(page, title):
    return page.get_by_role("region", name=title).locator(".name")


def test_viewing_an_item_changes_the_picks_and_gives_the_reason(page):
    page.goto("/")
    click(page, "Shop as Heron")
    expect(page.locator(".picks small")).to_have_text(["A best seller"] * 12)

    view(page, "Speckled mug")
    expect(page.locator(".similar .name")).to_have_text(
        ["Smoky breakfast", "Midnight mug", "Round teapot", "Rubber plant"]
    )
    click(page, "For you", "link")
    first = page.locator(".picks .card").first
    expect(first.locator(".name")).to_have_text("Smoky breakfast")
    expect(first.locator("small")).to_have_text("Because you viewed Speckled mug")


def test_buying_moves_the_best_sellers_and_leaves_the_picks(page):
    page.goto("/")
    expect(board(page, "Best sellers").first).to_have_text("Speckled mug")
    view(page, "Round teapot")
    click(page, "Buy")
    click(page, "Buy")
    expect(page.get_by_role("status")).to_contain_text("You bought Round teapot")
    expect(page.locator(".tag")).to_have_text("No. 1 best seller")
    click(page, "For you", "link")
    expect(board(page, "Best sellers").first).to_have_text("Round teapot")
    expect(page.locator(".picks .name", has_text="Round teapot")).to_have_count(0)


def test_views_move_the_trending_board_and_reloads_do_not(page):
    page.goto("/")
    expect(board(page, "Trending").first).to_have_text("Desk cactus")
    for _ in range(2):
        view(page, "Honey teapot")
        page.reload()
        click(page, "For you", "link")
    expect(board(page, "Trending").first).to_have_text("Honey teapot")
    views = page.get_by_role("region", name="Trending").locator(".score").first.inner_text()
    assert round(float(views)) == 5 + 2


def test_view_more_opens_the_story_in_place(page, site):
    page.goto("/feed")
    story = page.locator(".story").first
    expect(story.locator("h2")).to_have_text("Wren favourited 5 items")
    expect(story.locator(".card")).to_have_count(3)
    story.get_by_role("link", name="View 2 more").click()
    expect(story.locator(".name")).to_have_text(
        ["Bud vase", "Round teapot", "Desk cactus", "Beeswax candle", "Tall vase"]
    )
    expect(story.locator("small")).to_have_text(["your shop"] * 2 + ["Fox & Fern"] * 3)
    expect(story.locator(".more")).to_have_count(0)
    expect(page.locator(".story")).to_have_count(6)
    expect(page).to_have_url(f"{site}/feed")


def test_view_more_works_without_scripts(browser, site):
    with browser.new_context(base_url=site, java_script_enabled=False) as context:
        page = context.new_page()
        page.goto("/feed")
        click(page, "View 2 more", "link")
        expect(page.locator(".story .card")).to_have_count(5)


def test_a_favourite_reaches_the_shopkeeper_until_it_is_undone(page):
    newest = page.locator(".story h2").first
    page.goto("/items/205")
    click(page, "♡ Favourite")
    click(page, "Feed", "link")
    expect(newest).to_have_text("You favourited Matcha bowl from Hedgerow Tea")
    click(page, "Shop as Wren")
    expect(newest).to_have_text("Otter favourited Matcha bowl from your shop")

    click(page, "Shop as Otter")
    view(page, "Matcha bowl")
    click(page, "Unfavourite")
    click(page, "Feed", "link")
    click(page, "Shop as Wren")
    expect(newest).to_have_text("You favourited 5 items")


def test_markup_in_names_stays_text(page, server):
    for id, record in server.redis.hgetall(CATALOG).items():
        entity = json.loads(record)
        entity |= {field: MARKUP for field in ("name", "shop_name", "about") if field in entity}
        server.redis.hset(CATALOG, id, json.dumps(entity))

    def check():
        assert set(page.locator(".name").all_text_contents()) == {MARKUP}
        expect(page.locator(".viewers b")).to_have_text(MARKUP)
        expect(page.locator("img:not(.brand img)")).to_have_count(0)

    page.goto("/")
    check()
    page.goto("/items/201")
    click(page, "Buy")
    expect(page.get_by_role("status")).to_contain_text(MARKUP)
    check()
    for _cold_then_cached in range(2):
        page.goto("/feed")
        page.get_by_role("link", name="View 2 more").click()
        expect(page.get_by_role("link", name="View 2 more")).to_have_count(0)
        expect(page.locator(".story h2").first).to_have_text(f"You bought {MARKUP} from {MARKUP}")
        check()


@pytest.mark.parametrize("width, height", [(1180, 800), (360, 740)])
def test_pages_fit_the_screen_and_draw_their_pictures(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    for name, path in {"home": "/", "feed": "/feed", "item": "/items/103"}.items():
        page.goto(path)
        page.wait_for_function(
            "() => [...document.querySelectorAll('use')].every(use => use.getBBox().width > 0)"
        )
        assert page.evaluate("document.documentElement.scrollWidth") == width
        if directory := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{directory}/{name}-{width}.png", full_page=True)
