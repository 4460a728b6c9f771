"""Browsing and buying in the storefront, in headless Chromium."""

import pytest
from browsing import board, click, open_item, pause, shop_as, view, watch_submits
from playwright.sync_api import expect

from storefront.keys import CATALOG


def test_viewing_an_item_changes_the_picks_and_gives_the_reason(page):
    page.goto("/")
    click(page, "Shop as Heron")
    expect(page.locator(".picks small")).to_have_text(["A best seller"] * 12)

    view(page, "Speckled mug")
    expect(page.locator(".similar .name")).to_have_text(
        ["Midnight mug", "Round teapot", "Smoky breakfast", "Noodle bowl"]
    )
    click(page, "For you", "link")
    first = page.locator(".picks .card").first
    expect(first.locator(".name")).to_have_text("Midnight mug")
    expect(first.locator("small")).to_have_text("Because you viewed Speckled mug")


def test_buying_moves_the_best_sellers_and_leaves_the_picks(page):
    shop_as(page, "Wren")
    expect(board(page, "Best sellers").first).to_have_text("Speckled mug")
    view(page, "Round teapot")
    click(page, "Buy")
    shop_as(page, "Heron")
    view(page, "Round teapot")
    click(page, "Buy")
    expect(page.get_by_role("status")).to_contain_text("You bought Round teapot")
    expect(page.locator(".rank")).to_have_text("No. 1 best seller")
    click(page, "For you", "link")
    expect(board(page, "Best sellers").first).to_have_text("Round teapot")
    expect(page.locator(".picks .name", has_text="Round teapot")).to_have_count(0)


def test_each_shopper_moves_the_trending_board_once_a_day(page):
    page.goto("/")
    expect(board(page, "Trending").first).to_have_text("Desk cactus")
    for shopper in ("Otter", "Heron", "Otter"):
        shop_as(page, shopper)
        view(page, "Honey teapot")
    click(page, "For you", "link")
    expect(board(page, "Trending").first).to_have_text("Honey teapot")
    views = page.get_by_role("region", name="Trending").locator(".score").first.inner_text()
    assert round(float(views)) == 5 + 2


def test_also_viewed_learns_from_what_another_shopper_opens(page):
    cactus = page.locator(".also-viewed .name", has_text="Desk cactus")
    open_item(page, 103)
    expect(page.locator(".also-viewed .name")).to_have_count(4)
    expect(cactus).to_have_count(0)
    click(page, "Shop as Heron")
    open_item(page, 103)
    open_item(page, 302)
    click(page, "Shop as Otter")
    open_item(page, 103)
    expect(cactus).to_have_count(1)


def test_a_shopper_who_has_viewed_the_whole_catalogue_is_shown_the_latest_apart_from_the_picks(
    page,
):
    page.goto("/")
    click(page, "Catalogue", "link")
    names = page.locator(".name").all_inner_texts()
    assert len(set(names)) == 18
    for name in names:
        view(page, name)
        click(page, "Catalogue", "link")
    click(page, "For you", "link")
    expect(page.locator(".picks .card")).to_have_count(0)
    # The last of the catalogue is sold out, and Otter's own stock is never offered.
    offered = [name for name in reversed(names) if name not in ("Milk jug", "Bud vase")]
    expect(page.locator(".viewed .name")).to_have_text(offered[:6])


@pytest.mark.parametrize("shopper", ["Otter", "Heron"])
def test_an_item_that_was_viewed_does_not_return_among_the_picks(page, shopper):
    picks = page.locator(".picks .name")
    shop_as(page, shopper)
    viewed = set()
    while picks.count():
        viewed.add(name := picks.first.inner_text())
        view(page, name)
        click(page, "For you", "link")
        assert not viewed & set(picks.all_inner_texts())
    # Otter keeps six of the items and had viewed two. One of those six is sold out.
    assert len(viewed) == {"Otter": 10, "Heron": 17}[shopper]


def test_the_last_one_sells_once_and_is_then_offered_to_nobody(page):
    jug = page.locator(".card", has_text="Watering jug")
    open_item(page, 301)
    expect(jug.locator(".stock")).to_have_text(["Only 1 left"] * 2)
    click(page, "For you", "link")
    view(page, "Watering jug")

    with page.context.browser.new_context() as elsewhere:
        rival = elsewhere.new_page()
        rival.goto(page.url)
        click(rival, "Shop as Heron")
        rival.goto(page.url)
        click(rival, "Buy")
    click(page, "Buy")
    expect(page.get_by_role("status")).to_contain_text("sold out, so you bought nothing")
    expect(page.get_by_role("button", name="Buy")).to_be_disabled()

    open_item(page, 301)
    expect(jug).to_have_count(0)
    click(page, "For you", "link")
    expect(page.locator(".picks .name", has_text="Watering jug")).to_have_count(0)
    click(page, "Catalogue", "link")
    expect(jug.locator(".stock")).to_have_text("Sold out")


def test_a_keeper_cannot_buy_their_own_stock_and_is_not_offered_it(page):
    page.goto("/profiles/shop:kiln")
    own = set(page.locator(".name").all_inner_texts())
    for path in ("/", "/items/204"):
        page.goto(path)
        offered = set(page.locator(".card .name").all_inner_texts())
        assert len(own) == 6 and offered and not offered & own

    open_item(page, 101)
    expect(page.get_by_role("button", name="Buy")).to_be_disabled()
    expect(page.locator(".hint")).to_contain_text("You cannot buy from your own shop")
    assert page.request.post("/items/101/buy", form={"token": "own"}).status == 403
    page.goto("/")
    expect(page.get_by_role("region", name="Best sellers").locator(".score").first).to_have_text(
        "14"
    )


def test_a_form_that_is_sent_twice_buys_once(page):
    def send_twice(route):
        route.fetch(max_redirects=0)
        route.continue_()

    open_item(page, 204)
    page.route("**/buy?*", send_twice, times=1)
    click(page, "Buy")
    expect(page.get_by_role("status")).to_contain_text("You bought Honey teapot")
    expect(page.locator(".product .stock")).to_have_text("Only 2 left")


@pytest.mark.parametrize(
    "path, name",
    [("/items/204", "Buy"), ("/items/204", "favourite"), ("/profiles/user:fox", "mute")],
)
def test_a_double_click_that_ends_on_the_next_page_acts_once(page, path, name):
    page.goto(path)
    click(page, name)
    watch_submits(page)
    page.get_by_role("button", name=name).hover()
    pause(page)
    for click_count, submits in ((2, 0), (1, 1)):
        page.mouse.down(click_count=click_count)
        page.mouse.up(click_count=click_count)
        assert page.evaluate("window.submits") == submits


def test_a_double_tap_that_the_browser_counts_as_two_buys_once(page):
    page.clock.set_fixed_time(1000)
    open_item(page, 204)
    # From now on a notice is above the button, which stays where it is.
    click(page, "Buy")
    click(page, "Buy")
    watch_submits(page)
    for seconds, submits in ((1000.2, 0), (1001, 1)):
        page.clock.set_fixed_time(seconds)
        page.get_by_role("button", name="Buy").click()
        assert page.evaluate("window.submits") == submits


def test_ranks_agree_with_the_board_after_an_item_is_removed(page, server):
    server.redis.execute_command("RECO.CATALOG.REM", CATALOG, "101")
    page.goto("/")
    names = board(page, "Best sellers").all_inner_texts()
    assert len(names) == 5 and "Speckled mug" not in names
    for place, name in enumerate(names, 1):
        view(page, name)
        expect(page.locator(".rank")).to_have_text(f"No. {place} best seller")
        click(page, "For you", "link")
