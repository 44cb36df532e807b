// Starts the wasm. Fetched beside it, on the shopper's first sign of interest.
import glue from "webnav:glue";
import type { App, Shell, Start } from "./shell.d.ts";
import cards from "./styles/cards.css";
import carousel from "./styles/carousel.css";
import footer from "./styles/footer.css";
import inputs from "./styles/inputs.css";
import panel from "./styles/panel.css";
import preferences from "./styles/preferences.css";
import transcript from "./styles/transcript.css";

/** False when a cache held only one of the two files across an upgrade. */
export const fits = (module: WebAssembly.Module) => !!WebAssembly.Module.customSections(module, WASM_MARK)[0];

export const start: Start = async (module, shell) => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(panel + transcript + cards + inputs + carousel + footer + preferences);
  shell.shadow.adoptedStyleSheets = [shell.shadow.adoptedStyleSheets[0]!, sheet];
  return untilAborted(await run(module, shell), shell.signal);
};

/** Lets go of the app at the end, so that a page that keeps the widget's API does not keep its wasm. */
function untilAborted(app: App | undefined, signal: AbortSignal): App {
  if (signal.aborted) app = undefined;
  signal.addEventListener("abort", () => (app = undefined));
  return (...call) => app?.(...call);
}

async function run(module: WebAssembly.Module, shell: Shell) {
  const wasm = glue();
  const exports = { ...(await WebAssembly.instantiate(module, wasm.imports)).exports };
  let isStopped = shell.signal.aborted;

  // A panic reaches the loader, which aborts the signal. The wasm cleans up then, as far as it still can.
  for (const name of wasm.entries) {
    // The glue reads some results as a pair, which 0 allows and `undefined` does not.
    const enter = exports[name] as (...values: unknown[]) => unknown;
    exports[name] = (...values: unknown[]) => {
      try {
        return isStopped ? 0 : enter(...values);
      } catch (cause) {
        if (!shell.signal.aborted) shell.crash(cause);
        return 0;
      }
    };
  }
  const app = wasm.start(exports, shell);
  // This listener comes after the wasm's own, which cleans up.
  shell.signal.addEventListener("abort", () => (isStopped = true), { once: true });
  isStopped = shell.signal.aborted;
  return app;
}
