// Keeps the widget on the page, once, through body swaps and route changes.
import type { Options } from "../api.d.ts";

const trimSlash = (path: string) => path.replace(/\/$/, "");

function excluded(patterns = "") {
  return patterns.split(",").some((pattern) => {
    // A path is compared as the browser spells it, with anything but ASCII escaped.
    const path = encodeURI(pattern.trim()).replace(/%25/g, "%");
    return path.endsWith("*")
      ? `${location.pathname}/`.startsWith(path.slice(0, -1))
      : path && trimSlash(path) == trimSlash(location.pathname);
  });
}

/** Calls `moved` whenever the host was added to the page, moved or taken off it. */
export function keepPlaced(host: Element, options: Options, signal: AbortSignal, moved: () => void) {
  const { target, exclude } = options;
  const inline = options.mode == "inline";
  const html = document.documentElement;

  const place = () => {
    const { body } = document;
    const home = inline ? (typeof target == "string" ? document.querySelector(target) : target) : body;
    const parent = (!excluded(exclude) && home) || null;
    if (body) observer.observe(body, { childList: true });
    if (host.parentNode == parent) return;
    host.remove();
    // Turbo restores a page from a copy, in which the host is an empty shell.
    document.querySelector(host.localName)?.remove();
    parent?.append(host);
    moved();
  };

  // Without the Navigation API, a change of content is the only sign of `pushState`.
  const observer = new MutationObserver(place);
  observer.observe(html, { childList: true, subtree: inline || !!exclude });
  (window as { navigation?: EventTarget }).navigation?.addEventListener("currententrychange", place, {
    signal,
  });
  signal.addEventListener("abort", () => {
    observer.disconnect();
    host.remove();
    moved();
  });
  if (inline && !target) console.error("Webnav: an inline widget needs data-target.");
  place();
}
