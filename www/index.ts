// The npm package's entry.
import type * as Api from "./api.d.ts";
import { mountWidget } from "./loader/mount.ts";

export const mount: typeof Api.mount = (options) => {
  if (!options?.server) throw new TypeError("Webnav: mount() needs `server`, your Webnav server's address.");
  return mountWidget(options, {});
};
