"""What a shopper does in a page of the storefront."""


def pause(page):
    """As if enough time had passed for the next click to be no double click."""
    page.evaluate("sessionStorage.removeItem('click')")


def click(page, name, role="button"):
    pause(page)
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def view(page, name):
    with page.expect_response("**/view?*"):
        page.locator(".name", has_text=name).first.click()


def open_item(page, id):
    with page.expect_response("**/view?*"):
        page.goto(f"/items/{id}")


def shop_as(page, name):
    page.goto("/profiles")
    click(page, f"Shop as {name}")


def press(page, item, button, times=1):
    page.goto(f"/items/{item}")
    for _ in range(times):
        click(page, button)


def relate(page, profile, action):
    page.goto(f"/profiles/{profile}")
    pause(page)
    with page.expect_navigation():
        page.get_by_role("button", name=action, exact=True).click()


def board(page, title):
    return page.get_by_role("region", name=title).locator(".name")


def headlines(page):
    """Of every page of the feed."""
    page.goto("/feed")
    found = page.locator(".story h2").all_inner_texts()
    while page.get_by_role("link", name="Older stories").count():
        click(page, "Older stories", "link")
        found += page.locator(".story h2").all_inner_texts()
    return [" ".join(headline.split()) for headline in found]


def watch_submits(page):
    """Counts them in window.submits, and sends none."""
    page.evaluate("""() => {
        window.submits = 0;
        addEventListener("submit", (event) => { window.submits++; event.preventDefault(); });
    }""")
