"""`reco ui` in Chromium, over the shop of `make ui`."""

import json
import re
import subprocess
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from servers import ROOT, free_ports, running_server

from sample_shop.filling import fill
from sample_shop.pictures import serving_pictures

RECO = ROOT / "target/debug/reco"
PATHS = [
    "/",
    "/index",
    "/index?key=similar",
    "/index?key=viewed_together&row=101",
    "/compare?key=similar&row=101",
    "/items",
    "/items?q=teal",
    "/item?id=101",
    "/shop?shopper=shopper:7&why=110&recipe=trending+COUNT+4",
    "/shop?page=product&items=101",
    "/results",
    "/board",
    "/board?key=best_sellers&member=101",
    "/network?entity=user:42",
]
MARKUP = "\"'><img src=x onerror=alert(1)></textarea><script>alert(1)</script>"
expect.set_options(timeout=60_000)


@contextmanager
def running_console(redis_port, port=0):
    command = [RECO, "--redis-port", str(redis_port), "ui", "--listen", f"127.0.0.1:{port}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().removeprefix("listening on ").strip()
        finally:
            process.kill()


@pytest.fixture(scope="module")
def pictures():
    with serving_pictures() as url:
        yield url


@pytest.fixture(scope="module")
def shop(tmp_path_factory, pictures):
    with running_server(tmp_path_factory.mktemp("shop")) as server:
        fill(RECO, server.port, pictures)
        yield server


@pytest.fixture(scope="module")
def site(shop):
    with running_console(shop.port) as url:
        yield url


def visit(page, url):
    page.goto(url)
    expect(page.locator("progress")).to_have_count(0)


def cards(page, section):
    return page.locator(f"{section} .card").evaluate_all("all => all.map(card => card.dataset.id)")


@pytest.mark.parametrize("width", [360, 1280])
def test_every_page_fits_and_loads_only_pictures_from_elsewhere(page, site, pictures, width):
    page.set_viewport_size({"width": width, "height": 800})
    requests = []
    page.on("request", lambda request: requests.append(request))
    for path in PATHS:
        visit(page, path)
        expect(page.locator("main [role=alert]")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
    foreign = [request for request in requests if not request.url.startswith(site)]
    assert foreign
    for request in foreign:
        assert request.url.startswith(pictures) and request.resource_type == "image"
        assert not request.headers.get("referer")


def test_a_shoppers_page_is_the_one_that_they_get_and_nothing_is_recorded(page, shop):
    expected = shop.redis.execute_command("RECO.PAGE", "shop", "home", "shopper:7")
    stats = shop.redis.execute_command("RECO.SHOP.STATS", "shop")
    writes = shop.redis.info("persistence")["rdb_changes_since_last_save"]
    visit(page, "/shop")
    page.get_by_label("Shopper's key").fill("shopper:7")
    page.get_by_label("Why an item").fill("110")
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_role("status")).to_contain_text("rules.filter: .stock > 0")
    assert cards(page, "#stored") == expected
    page.wait_for_function("() => document.querySelector('#stored img').naturalWidth > 0")

    page.get_by_label("Edit it").fill("products BY price COUNT 3")
    page.get_by_role("button", name="Try").click()
    expect(page.locator("#tried .card")).to_have_count(3)
    tried = cards(page, "#tried")
    colleague = page.context.new_page()
    colleague.goto(page.url)
    assert (cards(colleague, "#stored"), cards(colleague, "#tried")) == (expected, tried)
    assert shop.redis.execute_command("RECO.SHOP.STATS", "shop") == stats
    assert shop.redis.info("persistence")["rdb_changes_since_last_save"] == writes


def test_an_item_is_found_by_name_with_the_keyboard_alone(page):
    def tab_to(target):
        for _ in range(30):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"the keyboard does not reach {target}")

    def enter():
        with page.expect_navigation():
            page.keyboard.press("Enter")

    visit(page, "/")
    tab_to(page.get_by_role("link", name="Items", exact=True))
    enter()
    tab_to(page.get_by_label("part of the name"))
    page.keyboard.type("POT ind")
    enter()
    tab_to(page.get_by_role("link", name="Indigo teapot"))
    enter()
    expect(page.get_by_role("heading", level=1)).to_have_text("Indigo teapot")


def test_results_have_the_verdict_of_the_command_line(page, shop):
    command = [RECO, "--redis-port", str(shop.port), "report", "--shop", "shop"]
    verdict = re.search("verdict: (.*)", subprocess.check_output(command, text=True))[1]
    visit(page, "/results")
    expect(page.locator(".experiment h3")).to_contain_text(verdict)
    assert page.get_by_role("img", name="click rate of home").locator(".column").count() >= 21


def test_names_and_data_are_only_ever_text(page, server):
    call = server.redis.execute_command
    item = {"name": MARKUP, "brand": MARKUP, "image": "javascript:alert(1)"}
    call("RECO.CATALOG.SET", f"c{MARKUP}", MARKUP, json.dumps(item))
    call("RECO.LIVE.ADD", f"l{MARKUP}", MARKUP, "SEEDS", 1, "1")
    call("RECO.BOARD.ADD", "board", 1, MARKUP)
    call("RECO.FEED.POST", f"n{MARKUP}", MARKUP, "liked", MARKUP, "DATA", MARKUP)
    call("RECO.SHOP.SET", "shop", '{"events":["view"],"pages":{"p":{"recipe":"board"}}}')
    call("RECO.TRACK", "shop", MARKUP, "view", 1, MARKUP)
    names = ["id", "q", "row", "member", "entity", "shopper", "why", "recipe"]
    query = urlencode(dict.fromkeys(names, MARKUP) | {"list": "log"})
    keys = {"/index": f"l{MARKUP}", "/board": "board"}
    with running_console(server.port) as url:
        for path in ["/", "/index", "/items", "/item", "/shop", "/board", "/network"]:
            visit(page, f"{url}{path}?{query}&{urlencode({'key': keys.get(path, '')})}")
            expect(page.locator("main")).to_contain_text(MARKUP)
            expect(page.locator("main img, main script")).to_have_count(0)


def test_an_open_overview_follows_a_job_and_outlasts_the_server_and_the_console(
    page, errors, tmp_path
):
    redis_port, port = free_ports(2)
    with running_console(redis_port, port) as url:
        page.goto(url)
        expect(page.get_by_role("heading", level=1)).to_have_text("The server cannot be reached")
        with running_server(tmp_path, port=redis_port) as server:
            expect(page.locator("main")).to_contain_text("Nothing is loaded yet")
            call = server.redis.execute_command
            job = call("RECO.LOAD", "late", "f", "STREAM")[1]
            expect(page.locator("main")).to_contain_text("Running jobs")
            call("RECO.UPLOAD", job, 0, "1,2,0.5\n")
            call("RECO.UPLOAD", job, 8, "")
            expect(page.get_by_role("link", name="late")).to_be_visible()
        expect(page.get_by_role("heading", level=1)).to_have_text("The server cannot be reached")
    expect(page.locator("#offline")).to_be_visible()
    with running_console(redis_port, port):
        expect(page.locator("#offline")).to_be_hidden()
    errors[:] = [error for error in errors if "Failed to load resource" not in error]
