"""What a shopper does in a page of the storefront."""


def click(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def view(page, name):
    with page.expect_response("**/view?*"):
        page.locator(".name", has_text=name).first.click()


def open_item(page, id):
    with page.expect_response("**/view?*"):
        page.goto(f"/items/{id}")


def relate(page, profile, action):
    page.goto(f"/profiles/{profile}")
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
