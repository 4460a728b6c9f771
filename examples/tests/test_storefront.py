"""The storefront over HTTP, without a browser."""

import html
import json
import re
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest
from redis.connection import AbstractConnection
from servers import state_of

from storefront import stories
from storefront.keys import CATALOG, COLLECTORS, NETWORK, SALES, TRENDING
from storefront.seed import seed


def shopper(app, name):
    client = app.test_client()
    assert client.post("/viewer", data={"viewer": f"user:{name}"}).status_code == 303
    return client


def text(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


def headlines(client, path="/feed"):
    articles = re.findall("<article.*?<h2>(.*?)</h2>", client.get(path).text, re.DOTALL)
    return [text(headline) for headline in articles]


def link(client, path, label):
    found = re.search(f'href="([^"]*)">{label}<', client.get(path).text)
    return found and html.unescape(found[1])


def cache_entries(redis, prefix):
    return {key: redis.get(key) for key in redis.keys(f"{prefix}*")}


def test_one_event_is_phrased_for_each_viewer(app):
    told = {
        "otter": "Fox favourited Midnight mug from your shop",
        "wren": "Fox favourited Midnight mug from Riverbank Kiln",
        "fox": "You favourited Midnight mug from Riverbank Kiln",
    }
    for _cold_then_cached in range(2):
        for name, headline in told.items():
            about_it = [h for h in headlines(shopper(app, name)) if "Midnight mug" in h]
            assert about_it == [headline]


def test_paging_gives_every_story_once(app):
    otter = shopper(app, "otter")
    older = link(otter, "/feed", "Older stories")
    assert headlines(otter) + headlines(otter, older) == [
        "Wren favourited 5 items",
        "Heron and Wren followed your shop",
        "Fox favourited Midnight mug from your shop",
        "Hedgerow Tea listed 4 items",
        "You favourited 2 items",
        "Your shop listed 3 items",
        "You followed Hedgerow Tea",
        "Fox & Fern listed 2 items",
        "Wren followed Fox & Fern",
    ]
    assert link(otter, older, "Older stories") is None


def test_a_new_story_does_not_shift_the_older_page(app):
    otter = shopper(app, "otter")
    older = link(otter, "/feed", "Older stories")
    before = headlines(otter, older)
    shopper(app, "fox").post("/items/202/favourite")
    assert len(before) == 3 and headlines(otter, older) == before


def test_details_are_cached_once_and_wording_for_each_viewer(app, server):
    for name in ("otter", "wren", "fox"):
        headlines(shopper(app, name))
    details = cache_entries(server.redis, stories.DETAILS_CACHE)
    wordings = cache_entries(server.redis, stories.WORDING_CACHE)

    subjects = [json.loads(value)[0]["name"] for value in details.values()]
    assert subjects.count("Fox") == 1
    assert not re.search('your shop|"You"', "".join(details.values()), re.IGNORECASE)
    viewers = [key.split(":")[4] for key, value in wordings.items() if "Midnight mug" in value]
    assert sorted(viewers) == ["fox", "otter", "wren"]
    assert all(0 < server.redis.ttl(key) <= 60 for key in details | wordings)


def test_a_cached_page_is_neither_hydrated_nor_phrased_again(app, monkeypatch):
    otter = shopper(app, "otter")
    first = headlines(otter)
    for step in ("hydrate", "phrase"):
        monkeypatch.setattr(stories, step, lambda *_: pytest.fail("the cache was not used"))
    assert first and headlines(otter) == first


@pytest.mark.parametrize("item, name", [("106", "Bud vase"), ("304", "Tall vase")])
def test_a_retraction_leaves_a_cached_story_at_once(app, item, name):
    """The first item is shown, and the second is behind "view more"."""
    otter = shopper(app, "otter")
    whole = link(otter, "/feed", "View 2 more")

    def story():
        return re.search("<article.*?</article>", otter.get(whole).text, re.DOTALL)[0]

    assert name in story()
    shopper(app, "wren").post(f"/items/{item}/unfavourite")
    assert name not in story()
    assert headlines(otter)[0] == "Wren favourited 4 items"


def test_repeating_an_action_changes_nothing_more(app, server):
    heron = shopper(app, "heron")
    for path in (
        "/items/201/buy",
        "/items/201/favourite",
        "/items/201/unfavourite",
        "/profiles/shop:leaf/follow",
    ):
        before = state_of(server.redis)
        heron.post(path, data={"token": "once"})
        after = state_of(server.redis)
        assert heron.post(path, data={"token": "once"}).status_code == 303
        assert before != after == state_of(server.redis)


def test_simultaneous_buyers_get_no_more_than_the_stock(app):
    def buy(token):
        form = {"token": token}
        return shopper(app, "fox").post("/items/204/buy", data=form, follow_redirects=True).text

    with ThreadPoolExecutor(8) as pool:
        assert sum("You bought Honey" in page for page in pool.map(buy, range(8))) == 3


@pytest.mark.parametrize("budget", ["cheap", "0 or 1", '1" or "1', "9" * 30, "-1", "nan", "inf"])
def test_a_budget_that_is_no_price_is_refused_and_the_last_one_stays(app, budget):
    client = app.test_client()
    client.get("/items?budget=14")
    page = client.get("/items", query_string={"budget": budget}, follow_redirects=True)
    assert "yours has not changed" in page.text and page.text.count('class="card"') == 3


def test_a_store_without_data_says_so(app, server):
    server.redis.flushall()
    page = app.test_client().get("/")
    assert page.status_code == 503 and "has no data" in page.text


def test_an_item_that_left_the_catalog_is_not_offered(app, server):
    server.redis.execute_command("RECO.CATALOG.REM", CATALOG, "103", "201")
    otter = shopper(app, "otter")
    for path in (
        "/",
        "/items",
        "/items/101",
        "/profiles/user:wren",
        "/profiles/shop:kiln",
        "/feed",
    ):
        response = otter.get(path)
        assert response.status_code == 200 and "/items/103" not in response.text
    assert "something no longer here" in otter.get("/feed").text


def test_empty_boards_and_an_empty_feed_still_make_pages(app, server):
    server.redis.delete(NETWORK, COLLECTORS, SALES, TRENDING)
    heron = shopper(app, "heron")
    assert "Nothing here yet" in heron.get("/feed").text
    assert [heron.get(path).status_code for path in ("/", "/items/101")] == [200, 200]


@pytest.mark.parametrize(
    "path",
    [
        "/items/999",
        "/items/user:otter",
        pytest.param("/items/" + "9" * 600, id="an id that is too long for Reco"),
        "/profiles/101",
        "/feed/s00",
        "/feed/%00",
        "/feed?cursor=x",
        "/static/x",
        "/x",
    ],
)
def test_unknown_pages_are_not_found(app, path):
    assert app.test_client().get(path).status_code == 404


def test_only_a_valid_post_from_the_site_changes_anything(app, server):
    client, before = app.test_client(), state_of(server.redis)
    for path in ("/", "/items", "/items/101", "/profiles", "/profiles/user:wren", "/feed"):
        assert client.get(path).status_code == 200
    for kind, id, actions in (
        ("items", "101", ("view", "buy", "favourite", "unfavourite")),
        ("profiles", "user:wren", ("follow", "unfollow", "mute", "unmute")),
    ):
        for action in actions:
            path = f"/{kind}/{id}/{action}"
            assert client.get(path).status_code == 405
            assert client.post(f"/{kind}/999/{action}").status_code == 404
            assert client.post(path, headers={"Origin": "https://shop.example"}).status_code == 403
            assert client.post(f"{path}?shopper=user:fox").status_code == 409
    assert client.post("/items/201/buy").status_code == 400
    assert client.post("/viewer", data={"viewer": "shop:kiln"}).status_code == 404
    assert client.post("/viewer").status_code == 400
    seed(app.extensions["redis"])
    assert state_of(server.redis) == before


@pytest.mark.parametrize(
    "path", ["/shown/nowhere?id=201", "/shown/home", "/shown/home?id=&id=999&id=user:fox"]
)
def test_impressions_of_an_unknown_page_or_item_are_refused(app, server, path):
    before = state_of(server.redis)
    assert app.test_client().post(path).status_code == 404
    assert state_of(server.redis) == before


def test_a_view_from_an_unknown_page_is_still_a_view(app):
    heron = shopper(app, "heron")
    assert heron.post("/items/101/view", data={"from": "nowhere"}).status_code == 204
    assert "Because you viewed Speckled mug" in heron.get("/").text


def test_redirects_stay_on_the_site(app):
    client, away = app.test_client(), "https://shop.example/"
    form = {"viewer": "user:fox", "to_feed": away, "next": away}
    assert client.post("/viewer", data=form, headers={"Referer": away}).location == "/feed"
    assert client.post("/items/101/favourite", headers={"Referer": away}).location == "/items/101"


def test_round_trips_do_not_grow_with_the_page(app, monkeypatch):
    otter, trips = shopper(app, "otter"), []
    send = AbstractConnection.send_packed_command
    monkeypatch.setattr(
        AbstractConnection,
        "send_packed_command",
        lambda *args, **options: trips.append(send(*args, **options)),
    )

    def trips_for(path):
        trips.clear()
        assert otter.get(path).status_code == 200
        return len(trips)

    pages = import_module("storefront.pages")
    monkeypatch.setattr(pages, "STORIES_ON_A_PAGE", 1)
    one_story = trips_for("/feed")
    monkeypatch.setattr(pages, "STORIES_ON_A_PAGE", 100)
    assert trips_for("/feed") == one_story == 16
    assert [trips_for(path) for path in ("/feed", "/", "/items/101")] == [13, 13, 11]
