"""How the storefront's pages are drawn. SCREENSHOTS=directory keeps a picture of each."""

import json
import os

import pytest
from browsing import click
from playwright.sync_api import expect

from storefront.catalog import items, listed
from storefront.keys import CATALOG

MARKUP = '<img src=x onerror="alert(1)"> & </b>{{ 7*7 }}'
PAGES = {
    "home": "/",
    "catalogue": "/items",
    "item": "/items/204",
    "people": "/profiles",
    "shop": "/profiles/shop:leaf",
    "shopper": "/profiles/user:wren",
    "feed": "/feed",
}
BROKEN_WORDS = """() => {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const broken = [];
    while (texts.nextNode()) {
        for (const word of texts.currentNode.data.matchAll(/[^\\s-]+/g)) {
            const range = new Range();
            range.setStart(texts.currentNode, word.index);
            range.setEnd(texts.currentNode, word.index + word[0].length);
            if (range.getClientRects().length > 1) broken.push(word[0]);
        }
    }
    return broken;
}"""


def test_markup_in_names_stays_text(page, server):
    entities = [*listed(server.redis, "shopper").values(), *listed(server.redis, "shop").values()]
    for entity in entities + items(server.redis):
        marked = {field: MARKUP for field in ("name", "shop_name", "about") if field in entity}
        server.redis.execute_command("RECO.CATALOG.SET", CATALOG, entity["id"], json.dumps(marked))

    def check():
        assert set(page.locator(".name").all_text_contents()) == {MARKUP}
        expect(page.locator(".viewers b")).to_have_text(MARKUP)
        expect(page.locator("img:not(.brand img)")).to_have_count(0)

    for path in PAGES.values():
        page.goto(path)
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


@pytest.mark.parametrize("width, height", [(1180, 800), (320, 640)])
def test_pages_fit_the_screen_and_draw_their_pictures(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    for name, path in PAGES.items():
        page.goto(path)
        page.wait_for_function(
            "() => [...document.querySelectorAll('use')].every(use => use.getBBox().width > 0)"
        )
        assert page.evaluate("document.documentElement.scrollWidth") == width
        if directory := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{directory}/{name}-{width}.png", full_page=True)


def test_no_price_or_word_breaks_across_lines_on_a_narrow_screen(page):
    page.set_viewport_size({"width": 320, "height": 640})
    broken = {}
    for path in PAGES.values():
        page.goto(path)
        broken[path] = page.evaluate(BROKEN_WORDS)
    assert broken == {path: [] for path in PAGES.values()}
