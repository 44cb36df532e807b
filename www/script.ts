// The script tag's entry, served as /widget.js.
import { mountWidget } from "./loader/mount.ts";
import type { Profile } from "./shell.d.ts";

/** The site's look, which the server fills in when the tag's address names the site. */
declare const WEBNAV_LOOK: Profile;

// A module script has no `currentScript`.
const tag = (document.currentScript ??
  document.querySelector("script[src*='/widget.js']")) as HTMLScriptElement;

mountWidget({ server: new URL(".", tag.src).href, ...tag.dataset }, WEBNAV_LOOK);
