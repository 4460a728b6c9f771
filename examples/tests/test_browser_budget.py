"""A shopper's budget in the storefront, in headless Chromium."""

import pytest
from browsing import click
from playwright.sync_api import expect


def set_budget(page, amount):
    page.get_by_label("Up to").fill(amount)
    click(page, "Apply")


def prices(page, section="main"):
    return sorted(page.locator(f"{section} .card .price").all_inner_texts())


@pytest.mark.parametrize(
    "path, if_empty", [("/", "over your budget"), ("/items", "Nothing fits that budget")]
)
def test_a_budget_keeps_only_what_costs_no_more(page, path, if_empty):
    page.goto(path)
    set_budget(page, "14")
    assert prices(page) == ["$12", "$13", "$14"]
    set_budget(page, "0")
    expect(page.locator("main")).to_contain_text(if_empty)
    set_budget(page, "")
    expect(page.locator(".card").nth(11)).to_be_visible()


@pytest.mark.parametrize(
    "typed, shown, dearest",
    [("15.00", "15", "$15"), ("14.99", "14.99", "$14"), ("1.3e1", "13", "$13")],
)
def test_a_budget_may_be_any_amount_that_the_field_takes(page, typed, shown, dearest):
    page.goto("/items")
    set_budget(page, typed)
    expect(page.get_by_label("Up to")).to_have_value(shown)
    assert prices(page)[-1] == dearest


def test_a_budget_lasts_from_page_to_page(page):
    page.goto("/")
    set_budget(page, "14")
    click(page, "Catalogue", "link")
    expect(page.get_by_label("Up to")).to_have_value("14")
    expect(page.locator(".card")).to_have_count(3)


def test_a_budget_limits_the_suggestions_on_an_item_page(page):
    page.goto("/")
    set_budget(page, "15")
    page.goto("/items/204")
    assert prices(page, ".also-viewed") == ["$14"]
    assert prices(page, ".similar") == ["$12", "$13", "$14", "$15"]
    set_budget(page, "12")
    expect(page.locator("h1")).to_have_text("Honey teapot")
    assert prices(page) == ["$12"]


def test_each_shopper_has_their_own_budget(page):
    page.goto("/items")
    set_budget(page, "14")
    click(page, "Shop as Heron")
    expect(page.get_by_label("Up to")).to_have_value("")
    page.go_back()
    expect(page.locator(".card")).to_have_count(18)
    click(page, "Shop as Otter")
    expect(page.get_by_label("Up to")).to_have_value("14")


@pytest.mark.parametrize("path", ["/", "/items"])
def test_see_every_item_lifts_the_budget(page, path):
    page.goto(path)
    set_budget(page, "5")
    click(page, "See every item", "link")
    expect(page.locator(".card")).to_have_count(18)
    expect(page.get_by_label("Up to")).to_have_value("")
