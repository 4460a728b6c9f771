// Keeps an open page up to date. While any element has data-refresh, the page is fetched again after that many
// seconds, and those elements are replaced by the new ones with the same ids. Forms outside them keep what was typed.

const FOCUSABLE = "a[href], button, input, select, summary, textarea";
const SECONDS_BETWEEN_TRIES = 2;

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
function all(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * Finds an element that the page must have.
 * @param {Document} page
 * @param {string} id
 */
function byId(page, id) {
  const element = page.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

function refreshingParts() {
  return all(document, "[data-refresh]");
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
  const focused = all(part, FOCUSABLE).findIndex((each) => each === document.activeElement);
  part.replaceWith(fresh);
  all(fresh, FOCUSABLE)[focused]?.focus({ preventScroll: true });
}

async function refresh() {
  const response = await fetch(location.origin + location.pathname + location.search, {
    headers: { "Reco-Refresh": "1" },
  });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const outermost = refreshingParts().filter(
    (part) => !part.parentElement?.closest("[data-refresh]"),
  );
  if (outermost.every((part) => page.getElementById(part.id))) {
    for (const part of outermost) replace(part, byId(page, part.id));
  } else {
    // The server has been lost or has come back, so this is another page altogether.
    replace(byId(document, "main"), byId(page, "main"));
  }
  document.title = page.title;
}

/** @param {number} seconds */
function sleep(seconds) {
  return new Promise((wake) => setTimeout(wake, 1000 * seconds));
}

async function keepUpToDate() {
  const offline = byId(document, "offline");
  while (refreshingParts().length > 0) {
    const wanted = Math.min(...refreshingParts().map((part) => Number(part.dataset.refresh)));
    await sleep(offline.hidden ? wanted : SECONDS_BETWEEN_TRIES);
    // Nobody looks at a hidden tab, and someone who has selected text is about to copy it.
    if (document.hidden || getSelection()?.type === "Range") continue;
    offline.hidden = await refresh().then(
      () => true,
      () => false,
    );
  }
}

/**
 * Lets a picture that cannot be loaded give way to the tile behind it.
 * @param {EventTarget | null} picture
 */
function removeIfBroken(picture) {
  if (picture instanceof HTMLImageElement && picture.matches(".picture img")) {
    if (picture.complete && picture.naturalWidth === 0) picture.remove();
  }
}

document.addEventListener("error", (event) => removeIfBroken(event.target), true);
all(document, "img").forEach(removeIfBroken);
keepUpToDate();
