// All that a shop has to do for the widget: say who is signed in and what is on screen, and listen.

/** @typedef {{ token: string, userId: string, refreshIn: number }} User */

const RETRY_SECONDS = 15;
const widget = window.WebnavWidget;
const otherTabs = new BroadcastChannel("fellwick");

/** @type {string | null | undefined} Null for a guest, undefined before the first answer. */
let givenToken;
let latestRequest = 0;
let timer = 0;

/** Brings the widget's token and the "My orders" panel up to date. */
async function refresh() {
  const request = ++latestRequest;
  /** @type {{ user: User | null, panel: string } | null} */
  const session = await fetch(`/session?page=${encodeURIComponent(location.pathname + location.search)}`)
    .then((response) => response.json())
    .catch(() => null);
  if (request !== latestRequest) return;

  clearTimeout(timer);
  const seconds = session ? session.user?.refreshIn : RETRY_SECONDS;
  if (seconds) timer = setTimeout(refresh, seconds * 1000);
  if (!session) return;

  const { user, panel } = session;
  if (givenToken !== (user?.token ?? null)) {
    givenToken = user?.token ?? null;
    if (user) widget?.setUserToken(user.token, { userId: user.userId });
    else widget?.setUserToken(null);
  }
  showPanel(panel);
}

/** @param {string} html From our own server, which has escaped everything in it. */
function showPanel(html) {
  const shown = document.querySelector("#my-orders");
  if (!shown) return;
  const fresh = /** @type {Element} */ (shown.cloneNode());
  fresh.innerHTML = html;
  // Replacing an unchanged panel would drop the focus, or a click, that is inside it.
  if (!fresh.isEqualNode(shown)) shown.replaceChildren(...fresh.childNodes);
}

/** Signing in, paying and ordering can each happen in another tab. */
function refreshEveryTab() {
  otherTabs.postMessage("changed");
  void refresh();
}

otherTabs.addEventListener("message", refresh);
window.addEventListener("pageshow", (event) => event.persisted && refresh());
// Timers stall while a tab is hidden or the machine sleeps.
document.addEventListener("visibilitychange", () => document.hidden || refresh());
refreshEveryTab();

if (widget) {
  widget.on("auth-required", refresh);
  widget.on("action", refreshEveryTab);

  const product = document.querySelector("[data-sku]");
  if (product instanceof HTMLElement) {
    widget.setContext({ sku: product.dataset.sku, name: product.dataset.name });
  }

  for (const button of document.querySelectorAll("[data-open-chat]")) {
    button.removeAttribute("hidden");
    button.addEventListener("click", () => widget.open());
  }
}
