// A reload, or the redirect after one of the item's own buttons, is not another view.
const view = document.querySelector("[data-view]")?.getAttribute("data-view");
if (view && view !== sessionStorage.getItem("view")) navigator.sendBeacon(view);
sessionStorage.setItem("view", view ?? "");

// "View 2 more" is a link to the whole story. With scripts on, the story opens in place.
for (const link of document.querySelectorAll("a")) {
  if (!link.matches(".more")) continue;
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    const html = await (await fetch(link.href)).text();
    const story = new DOMParser().parseFromString(html, "text/html").querySelector("article");
    if (!story) return location.assign(link.href);
    link.closest("article")?.replaceWith(story);
    story.focus({ preventScroll: true });
  });
}
