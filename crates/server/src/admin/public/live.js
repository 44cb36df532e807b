// Keeps parts of a page up to date, without disturbing the focus or what is being typed.
//
// data-poll="URL"    on an element: keeps its content equal to the HTML at that address.
// data-even-hidden   on the same: goes on, more slowly, while the tab is in the background.
// data-follows       on a box that scrolls: stays at its end, unless the reader has scrolled away.

import { OFFLINE, report } from "./status.js";

const POLL_MS = 2000;
const HIDDEN_POLL_MS = 10_000;
const TIMEOUT_MS = 10_000;
const NEAR_END_PX = 40;
const localTime = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });
const ownTitle = document.title;

/** Counts the refreshes, so that a slow answer never replaces a newer one. */
let latestRefresh = 0;
/** The HTML that each region was last given. @type {WeakMap<HTMLElement, string>} */
const lastHtml = new WeakMap();

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/** @param {ParentNode} root */
function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    const date = new Date(time.dateTime);
    time.title = date.toString();
    time.textContent = localTime.format(date);
  }
}

/** @param {Node} node */
const identity = (node) => `${node.nodeName}#${(node instanceof Element && node.getAttribute("id")) || ""}`;

/**
 * Makes the children of `shown` equal to those of `wanted`, keeping each that has the same tag and id.
 * @param {Element} shown
 * @param {ParentNode} wanted
 */
function morph(shown, wanted) {
  const unused = [...shown.childNodes];
  const children = [...wanted.childNodes].map((node) => {
    const index = unused.findIndex((old) => identity(old) === identity(node));
    return index < 0 ? node : update(unused.splice(index, 1)[0], node);
  });
  for (const node of unused) node.remove();
  children.forEach((node, index) => {
    if (shown.childNodes[index] !== node) shown.insertBefore(node, shown.childNodes[index] ?? null);
  });
}

/**
 * @param {ChildNode} shown
 * @param {ChildNode} wanted
 */
function update(shown, wanted) {
  if (shown.isEqualNode(wanted) || shown instanceof HTMLTextAreaElement) return shown;
  if (!(shown instanceof Element && wanted instanceof Element)) return wanted;
  for (const name of shown.getAttributeNames()) if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of wanted.attributes) if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  morph(shown, wanted);
  return shown;
}

/**
 * @param {HTMLElement} region
 * @param {string} html
 */
function show(region, html) {
  if (lastHtml.get(region) === html) return;
  lastHtml.set(region, html);
  const wanted = Object.assign(document.createElement("template"), { innerHTML: html }).content;
  showLocalTimes(wanted);
  const focused = document.activeElement;
  const following = all("[data-follows]").filter((box) => box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END_PX);
  morph(region, wanted);
  for (const box of following) box.scrollTop = box.scrollHeight;
  // An element that moves loses the focus, and one that has gone leaves it to its region.
  if (focused instanceof HTMLElement && focused !== document.activeElement) {
    region.tabIndex = -1;
    (focused.isConnected ? focused : region).focus({ preventScroll: true });
  }
}

/** Puts the unread count in the tab's title, and tells a screen reader when it changes. */
function showUnread(isNews = true) {
  const count = document.querySelector("#unread .count")?.firstChild?.textContent;
  const title = count ? `(${count}) ${ownTitle}` : ownTitle;
  const announcement = document.getElementById("announcement");
  if (isNews && announcement && title !== document.title) announcement.textContent = `Inbox: ${count ?? "nothing"} unread.`;
  document.title = title;
}

/** Reads every live region now. */
export async function refresh() {
  const refreshNumber = ++latestRefresh;
  const regions = all(document.hidden ? "[data-poll][data-even-hidden]" : "[data-poll]");
  const read = async (/** @type {HTMLElement} */ region) => {
    const response = await fetch(region.dataset.poll ?? "", { signal: AbortSignal.timeout(TIMEOUT_MS) });
    return { region, response, html: await response.text() };
  };
  const answers = await Promise.all(regions.map(read)).catch(() => null);
  if (refreshNumber !== latestRefresh) return;
  const failed = answers?.find(({ response }) => !response.ok || response.redirected)?.response;
  if (failed?.redirected) {
    report("live", "Updates have stopped, because you are signed out. What you typed is kept.", { offerSignIn: true });
  } else if (failed?.status === 404) {
    report("live", "Updates have stopped: this has been deleted, or you no longer have access to it.");
    for (const stale of all("[data-poll] .controls :is(.badge, button), .thread-status")) stale.remove();
  } else {
    report("live", failed || !answers ? `Updates have stopped. ${OFFLINE} Trying again…` : "");
  }
  for (const { region, response, html } of answers ?? []) if (response.ok && !response.redirected) show(region, html);
  showUnread();
}

async function poll() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, document.hidden ? HIDDEN_POLL_MS : POLL_MS));
    await refresh();
  }
}

export function goLive() {
  showLocalTimes(document);
  showUnread(false);
  for (const box of all("[data-follows]")) box.scrollTop = box.scrollHeight;
  document.addEventListener("visibilitychange", () => document.hidden || void refresh());
  void poll();
}
