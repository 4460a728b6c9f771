// Keeps an open page up to date. While any element has data-refresh, the page is fetched again after that many
// seconds, and those elements are replaced by the new ones with the same ids. Forms outside them keep what was typed.

const FOCUSABLE = "a[href], button, input, select, summary, textarea";
const SECONDS_BETWEEN_TRIES = 2;

/** @returns {HTMLElement[]} */
function refreshingParts() {
  return [...document.querySelectorAll("[data-refresh]")];
}

/**
 * Replaces a part of the page, and keeps the keyboard's focus and whatever was unfolded.
 * @param {Element} part
 * @param {Element} fresh
 */
function replace(part, fresh) {
  for (const { id } of part.querySelectorAll("details[id][open]")) {
    fresh.querySelector(`#${CSS.escape(id)}`)?.setAttribute("open", "");
  }
  if (part.isEqualNode(fresh)) return;
  const focused = [...part.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
  part.replaceWith(fresh);
  fresh.querySelectorAll(FOCUSABLE)[focused]?.focus({ preventScroll: true });
}

async function refresh() {
  const response = await fetch(location.origin + location.pathname + location.search, {
    headers: { "Reco-Refresh": "1" },
  });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const main = page.getElementById("main");
  if (!main) throw new Error("something other than the console has answered");

  const outermost = refreshingParts().filter((part) => !part.parentElement.closest("[data-refresh]"));
  if (outermost.every((part) => page.getElementById(part.id))) {
    for (const part of outermost) replace(part, page.getElementById(part.id));
  } else {
    // The server has been lost or has come back, so this is another page altogether.
    replace(document.getElementById("main"), main);
  }
  document.title = page.title;
}

/** @param {number} seconds */
function sleep(seconds) {
  return new Promise((wake) => setTimeout(wake, 1000 * seconds));
}

async function keepUpToDate() {
  const offline = document.getElementById("offline");
  while (refreshingParts().length > 0) {
    const wanted = Math.min(...refreshingParts().map((part) => Number(part.dataset.refresh)));
    await sleep(offline.hidden ? wanted : SECONDS_BETWEEN_TRIES);
    // Nobody looks at a hidden tab, and someone who has selected text is about to copy it.
    if (document.hidden || !getSelection().isCollapsed) continue;
    offline.hidden = await refresh().then(
      () => true,
      () => false,
    );
  }
}

// A picture that cannot be loaded gives way to the tile behind it.
document.addEventListener("error", (event) => event.target.closest?.(".picture img")?.remove(), true);
for (const picture of document.querySelectorAll(".picture img")) {
  if (picture.complete && picture.naturalWidth === 0) picture.remove();
}

keepUpToDate();
