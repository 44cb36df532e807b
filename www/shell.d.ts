// What the loader and the wasm expect of each other. A cached loader may start a newer wasm, so members
// are added here and never changed. The Rust side is src/browser/shell.rs.
import type { Options } from "./api.d.ts";

/** The members of the protocol's `SiteProfile` that the loader reads. */
export interface Profile {
  name?: string;
  accent?: string;
  theme?: string;
  lang?: string;
  rtl?: boolean;
  contact_url?: string;
  strings?: { name: string; value?: string }[];
}

export interface Shell {
  shadow: ShadowRoot;
  /** Without a final slash. */
  server: string;
  options: Options;
  lang: string;
  profile: Profile;
  /** Aborted when the widget is destroyed or has crashed. */
  signal: AbortSignal;
  emit(name: string, detail?: unknown): void;
  /** Posts to the shop's other tabs. */
  tell(note: Note): void;
  /** Takes the token that another tab was given. */
  adopt(token: string, userId: string): void;
  /** The shopper is going to a page of the shop, which the panel should not cover. */
  leave(): void;
  crash(cause: unknown): void;
}

/** A call into the wasm, or a note to other tabs, whose loaders pass it on as one. */
export type Note = [name: string, first?: unknown, second?: unknown];

export type App = (...note: Note) => unknown;

export type Start = (module: WebAssembly.Module, shell: Shell) => Promise<App>;
