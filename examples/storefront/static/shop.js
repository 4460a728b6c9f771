const DOUBLE_CLICK_MS = 500;

// A reload, or the redirect after one of the item's own buttons, is not another view.
const view = document.querySelector("[data-view]")?.getAttribute("data-view");
const click = new URLSearchParams(location.search);
if (view && view !== sessionStorage.getItem("view")) navigator.sendBeacon(view, click);
sessionStorage.setItem("view", view ?? "");
// Going back to this address, or sharing it, is not another click.
if (click.has("from")) history.replaceState(null, "", location.pathname);

for (const list of document.querySelectorAll("[data-shown]")) {
  navigator.sendBeacon(list.getAttribute("data-shown") ?? "");
}

// The second half of a double click can land on the next page, and buy again or undo the first.
// Not every browser counts taps across pages, so the time and the place count too.
for (const button of document.querySelectorAll("button")) {
  button.addEventListener("click", (event) => {
    const [time, x, y] = JSON.parse(sessionStorage.getItem("click") ?? "[0, 0, 0]");
    const isNear = Math.hypot(event.clientX - x, event.clientY - y) < 20;
    const isSecond = event.detail > 1 || (isNear && Date.now() - time < DOUBLE_CLICK_MS);
    if (isSecond) return event.preventDefault();
    sessionStorage.setItem("click", JSON.stringify([Date.now(), event.clientX, event.clientY]));
  });
}

// "View 2 more" is a link to the whole story. With scripts on, the story opens in place.
for (const link of document.querySelectorAll("a")) {
  if (!link.matches(".more")) continue;
  link.addEventListener("click", (event) => {
    event.preventDefault();
    openStory(link).catch(() => {
      link.closest("article")?.querySelector(".failure")?.removeAttribute("hidden");
    });
  });
}

/** @param {HTMLAnchorElement} link */
async function openStory(link) {
  const html = await (await fetch(link.href)).text();
  const story = new DOMParser().parseFromString(html, "text/html").querySelector("article");
  // The server sent a page that says what is wrong.
  if (!story) return location.assign(link.href);
  link.closest("article")?.replaceWith(story);
  story.focus({ preventScroll: true });
}
