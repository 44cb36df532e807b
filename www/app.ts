// Starts the wasm. Fetched beside it, on the shopper's first sign of interest.
import glue from "webnav:glue";
import type { Start } from "./shell.d.ts";
import cards from "./styles/cards.css";
import carousel from "./styles/carousel.css";
import dock from "./styles/dock.css";
import inputs from "./styles/inputs.css";
import panel from "./styles/panel.css";
import preferences from "./styles/preferences.css";
import transcript from "./styles/transcript.css";

/** False when a cache held only one of the two files across an upgrade. */
export const fits = (module: WebAssembly.Module) => !!WebAssembly.Module.customSections(module, WASM_MARK)[0];

export const start: Start = async (module, shell) => {
  const wasm = glue();
  const exports = { ...(await WebAssembly.instantiate(module, wasm.imports)).exports };
  let stopped = shell.signal.aborted;

  // A panic reaches the loader, and a widget that crashed or was destroyed runs no more.
  for (const name of wasm.entries) {
    const enter = exports[name] as (...values: unknown[]) => unknown;
    exports[name] = (...values: unknown[]) => {
      try {
        return stopped ? 0 : enter(...values);
      } catch (cause) {
        stopped = true;
        shell.crash(cause);
        return 0;
      }
    };
  }

  const sheet = new CSSStyleSheet();
  sheet.replaceSync(panel + transcript + cards + inputs + carousel + dock + preferences);
  shell.shadow.adoptedStyleSheets = [shell.shadow.adoptedStyleSheets[0]!, sheet];
  const app = wasm.start(exports, shell);
  // After the wasm's own listener, which hangs up.
  shell.signal.addEventListener("abort", () => (stopped = true));
  return app || (() => {});
};
