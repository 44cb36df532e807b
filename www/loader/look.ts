// Dresses the frame from the page's options first, and the site's profile second.
import type { Options } from "../api.d.ts";
import type { Profile } from "../shell.d.ts";
import type { Frame } from "./frame.ts";

export const languages = (options: Options) =>
  [options.lang, document.documentElement.lang, ...navigator.languages].filter((tag) => tag).join();

/** A string from the profile, or else in the first of the languages that the loader has it in. */
export function translate(key: string, options: Options, profile: Profile) {
  const early = EARLY_STRINGS[key]!;
  return (
    profile.strings?.find((pair) => pair.name == key)?.value ??
    `${languages(options)},en`
      .toLowerCase()
      .split(",")
      .map((tag) => early[/^zh(t|.(hant|tw|hk|mo))/.test(tag) ? "zht" : tag.trim().split(/[-_]/)[0]!])
      .find((text) => text)!
  );
}

export function dress(frame: Frame, options: Options, profile: Profile, open: boolean, prefersDark: boolean) {
  const { root, panel, box } = frame;
  const label = (target: Element, key: string) =>
    target.setAttribute("aria-label", translate(key, options, profile));
  const set = (name: string, value?: string | number, unit = "") =>
    root.style.setProperty(name, value || value === 0 ? (isNaN(+value) ? `${value}` : value + unit) : "");
  const theme = options.theme || profile.theme;

  root.classList.toggle("dark", theme == "dark" || (theme != "light" && prefersDark));
  root.classList.toggle("left", /left/.test(options.position!));
  root.dir = profile.rtl ? "rtl" : "ltr";
  if (profile.lang) root.lang = profile.lang;
  set("--brand", options.accent || profile.accent);
  set("--webnav-offset-x", options.offsetX, "px");
  set("--webnav-offset-y", options.offsetY, "px");
  set("--webnav-z-index", options.zIndex);
  frame.launcher.hidden = open || options.launcher == "hidden";
  label(frame.launcher, "open");
  label(frame.close, "close");
  label(frame.send, "send");
  label(box, "message");
  panel.setAttribute("aria-label", (frame.title.textContent = options.name || profile.name || location.host));
}
