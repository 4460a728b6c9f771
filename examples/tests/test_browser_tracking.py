"""What the storefront tells Reco of its shoppers, and what follows, in headless Chromium."""

import json

import pytest
from browsing import click, open_item, press, shop_as, view

from storefront.keys import SHOP


def stats(server):
    return json.loads(server.redis.execute_command("RECO.SHOP.STATS", SHOP, "JSON"))


def total(server, page_name, count):
    pages = [page for page in stats(server)["pages"] if page["name"] == page_name]
    return sum(day[count] for page in pages for day in page["days"])


def arms(server):
    [experiment] = stats(server)["experiments"]
    return {arm["name"]: (arm["shoppers"], arm["converted"]) for arm in experiment["arms"]}


def open_home(page):
    with page.expect_response("**/shown/home?*"):
        page.goto("/")
    return page.locator(".picks .name").all_inner_texts()


@pytest.mark.parametrize(
    "path, section, name, impressions",
    [
        ("/", ".picks", "home", 10),
        ("/", ".viewed", "viewed", 2),
        ("/items/301", ".also-viewed", "also-viewed", 4),
        ("/items/301", ".similar", "similar", 4),
    ],
)
def test_each_list_counts_its_impressions_and_clicks(
    page, server, path, section, name, impressions
):
    with page.expect_response(f"**/shown/{name}?*"):
        page.goto(path)
    assert total(server, name, "impressions") == impressions
    with page.expect_response(lambda sent: sent.request.post_data == f"from={name}"):
        page.locator(f"{section} .card").first.click()
    assert total(server, name, "clicks") == 1
    assert sum(total(server, other["name"], "clicks") for other in stats(server)["pages"]) == 1


def test_going_back_to_an_item_is_not_another_click(page, server):
    view(page, open_home(page)[0])
    click(page, "Catalogue", "link")
    with page.expect_response("**/view?*"):
        page.go_back()
    assert total(server, "home", "clicks") == 1


def test_picks_that_are_ignored_five_times_make_way_for_others(page, server):
    page.request.post("/viewer", form={"viewer": "user:heron"}, max_redirects=0)
    ignored = open_home(page)
    for _ in range(4):
        assert open_home(page) == ignored
    # Only five other items are in stock, so resting ones fill the rest of the page.
    picks = open_home(page)
    assert [name in ignored for name in picks] == [False] * 5 + [True] * 7


def test_shoppers_enter_the_experiment_once_and_convert_by_buying(page, server):
    for _first_then_again in range(2):
        open_home(page)
    assert arms(server) == {"live": (0, 0), "nightly": (1, 0)}
    press(page, 201, "Buy", times=2)
    assert arms(server) == {"live": (0, 0), "nightly": (1, 1)}

    for name in ("Wren", "Fox", "Heron"):
        shop_as(page, name)
        open_home(page)
    assert arms(server) == {"live": (3, 0), "nightly": (1, 1)}


@pytest.mark.parametrize(
    "shopper, first_pick", [("Otter", "Watering jug"), ("Heron", "Kitchen bay tree")]
)
def test_each_arm_picks_from_its_own_index(page, shopper, first_pick):
    """Otter is in the nightly arm, and Heron in the live one."""
    shop_as(page, shopper)
    open_item(page, 301)
    assert open_home(page)[0] == first_pick
