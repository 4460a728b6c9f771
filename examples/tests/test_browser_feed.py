"""The storefront's feed, follows and friends, in headless Chromium."""

import pytest
from browsing import board, click, headlines, open_item, press, relate, shop_as, view
from playwright.sync_api import expect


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


def test_shoppers_who_favour_one_item_make_one_story(page):
    story = page.locator(".story", has_text="favourited Speckled mug")
    for name, who in (("Fox", "Fox"), ("Heron", "Heron and Fox"), ("Wren", "Wren and 2 others")):
        shop_as(page, name)
        press(page, 101, "Favourite")
        shop_as(page, "Otter")
        page.goto("/feed")
        expect(story.locator("h2")).to_have_text([f"{who} favourited Speckled mug from your shop"])

    expect(story.locator(".name")).to_have_text(["Speckled mug", "Wren", "Heron"])
    story.get_by_role("link", name="View 1 more").click()
    expect(story.locator(".name")).to_have_text(["Speckled mug", "Wren", "Heron", "Fox"])
    assert "Wren favourited 5 items" in headlines(page)


def test_a_shared_story_takes_in_an_earlier_favourite_and_names_the_viewer_first(page):
    press(page, 304, "Favourite")
    assert headlines(page)[:2] == [
        "You and Wren favourited Tall vase from Fox & Fern",
        "Wren favourited 4 items",
    ]
    shop_as(page, "Wren")
    assert headlines(page)[0] == "You and Otter favourited Tall vase from Fox & Fern"


def test_an_item_that_is_bought_again_is_still_one_item(page):
    story = page.locator(".story", has_text="bought")
    press(page, 201, "Buy", times=8)
    assert headlines(page)[0] == "You bought First flush green 8 times from Hedgerow Tea"
    shop_as(page, "Wren")
    assert headlines(page)[0] == "Otter bought First flush green 8 times from your shop"

    shop_as(page, "Otter")
    press(page, 302, "Buy")
    page.goto("/feed")
    expect(story.locator("h2")).to_have_text("You bought 2 items")
    expect(story.locator(".name")).to_have_text(["Desk cactus", "First flush green"])
    expect(story.locator("small")).to_have_text(["Fox & Fern", "Hedgerow Tea · 8 times"])
    expect(story.locator(".more")).to_have_count(0)


def test_muting_hides_neither_orders_nor_sales(page):
    press(page, 201, "Buy")
    relate(page, "shop:leaf", "Mute")
    about_the_shop = [headline for headline in headlines(page) if "Hedgerow Tea" in headline]
    assert about_the_shop == ["You bought First flush green from Hedgerow Tea"]

    shop_as(page, "Wren")
    headlines(page)
    relate(page, "user:otter", "Mute")
    shop_as(page, "Otter")
    press(page, 201, "Buy")
    shop_as(page, "Wren")
    expect(page.locator(".badge")).to_have_text("1")
    about_the_buyer = [headline for headline in headlines(page) if "Otter" in headline]
    assert about_the_buyer == ["Otter bought First flush green 2 times from your shop"]


def test_the_buyer_is_told_who_sees_a_purchase_and_nobody_else_does(page):
    open_item(page, 201)
    expect(page.locator(".hint")).to_contain_text("Only you and the seller see a purchase")
    click(page, "Buy")
    expect(page.get_by_role("status")).to_contain_text("Only you and Hedgerow Tea can see")
    click(page, "Feed", "link")
    expect(page.locator(".story .when .tag")).to_have_text("Buyer and seller only")
    click(page, "Shop as Wren")
    assert headlines(page)[0] == "Otter bought First flush green from your shop"

    click(page, "Shop as Fox")
    for profile in ("user:otter", "shop:leaf"):
        relate(page, profile, "Follow")
    assert not [headline for headline in headlines(page) if "bought" in headline]


@pytest.mark.parametrize(
    "profile, its_story, other_story",
    [
        ("shop:leaf", "Hedgerow Tea listed 4 items", "Wren favourited 5 items"),
        ("user:wren", "Wren favourited 5 items", "Hedgerow Tea listed 4 items"),
    ],
)
def test_a_shop_and_its_keeper_are_followed_apart(page, profile, its_story, other_story):
    page.goto("/")
    click(page, "Shop as Heron")
    relate(page, "shop:leaf", "Follow")
    relate(page, profile, "Unfollow")
    remaining = headlines(page)
    assert its_story not in remaining and other_story in remaining
    relate(page, profile, "Follow")
    assert its_story in headlines(page)


@pytest.mark.parametrize("profile", ["user:otter", "shop:kiln"])
def test_shoppers_cannot_follow_or_mute_what_is_their_own(page, profile):
    page.goto(f"/profiles/{profile}")
    expect(page.locator(".card").first).to_be_visible()
    expect(page.locator("main button")).to_have_count(0)
    for action in ("follow", "unfollow", "mute"):
        assert page.request.post(f"/profiles/{profile}/{action}").status == 403


@pytest.mark.parametrize(
    "profile, name, unread", [("user:wren", "Wren", "5"), ("shop:fern", "Fox & Fern", "5")]
)
def test_muting_hides_stories_and_their_unread_count_until_it_is_undone(
    page, profile, name, unread
):
    relate(page, profile, "Mute")
    expect(page.locator(".badge")).to_have_text(unread)
    click(page, "Feed", "link")
    expect(page.locator(".story", has_text=name)).to_have_count(0)
    relate(page, profile, "Unmute")
    assert any(name in headline for headline in headlines(page))


def test_the_badge_counts_what_others_did_since_the_feed_was_read(page):
    badge = page.locator(".badge")
    page.goto("/")
    expect(badge).to_have_text("7")
    headlines(page)
    expect(badge).to_have_count(0)
    open_item(page, 205)
    click(page, "Favourite")
    expect(badge).to_have_count(0)

    click(page, "Shop as Fox")
    expect(badge).to_have_count(1)
    open_item(page, 101)
    click(page, "Buy")
    click(page, "Shop as Otter")
    expect(badge).to_have_text("1")


def test_the_badge_keeps_the_stories_of_a_page_that_was_not_opened(page):
    badge = page.locator(".badge")
    for _first_then_again in range(2):
        page.goto("/feed")
        expect(badge).to_have_text("2")

    shop_as(page, "Fox")
    press(page, 202, "Favourite")
    shop_as(page, "Otter")
    expect(badge).to_have_text("3")
    # The new story pushes one that was read to the second page, where it stays read.
    click(page, "Feed", "link")
    expect(badge).to_have_text("2")
    click(page, "Older stories", "link")
    expect(badge).to_have_count(0)


def test_the_rank_among_friends_moves_with_favourites_and_follows(page):
    def expect_ranking(names, summary):
        page.goto("/")
        expect(board(page, "Among friends")).to_have_text(names)
        expect(page.get_by_role("region", name="Among friends")).to_contain_text(summary)

    expect_ranking(["Wren", "Otter", "Fox"], "You are No. 2 of 3")
    for item in (301, 201):
        open_item(page, item)
        click(page, "Unfavourite")
    expect_ranking(["Wren", "Fox", "Otter"], "You are No. 3 of 3")
    relate(page, "user:wren", "Unfollow")
    expect_ranking(["Fox", "Otter"], "You are No. 2 of 2")


def test_shops_and_people_in_a_story_lead_to_their_pages(page):
    story = page.locator(".story", has_text="Heron and Wren followed your shop")
    page.goto("/feed")
    story.locator(".card").first.click()
    expect(page.locator("h1")).to_have_text("Riverbank Kiln")
    expect(page.locator(".card small")).to_have_text(["Riverbank Kiln"] * 6)
    page.goto("/feed")
    story.get_by_role("link", name="Heron").first.click()
    expect(page.locator("h1")).to_have_text("Heron")
