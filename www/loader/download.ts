// Fetches the profile, the script and the wasm side by side, and tells apart the ways in which that fails.
import type * as App from "../app.ts";
import type { Profile } from "../shell.d.ts";
import type * as Tools from "../tools.ts";

/** The protocol's `Refusal`: `message` is for the shopper and `detail` for the developer. */
export interface Failure {
  code: string;
  message?: string;
  detail: string;
}

export async function fetchProfile(server: string, lang: string): Promise<Profile> {
  let response: Response, body: Profile;
  try {
    response = await fetch(`${server}/v1/site?${new URLSearchParams({ site: location.origin, lang })}`);
    body = await response.json();
  } catch {
    throw {
      code: "UNREACHABLE",
      detail: `${server} did not answer. Check that it runs and is in connect-src.`,
    };
  }
  if (!response.ok) throw body;
  return body;
}

let attempts = 0;

export async function fetchApp(server: string, version = VERSION): Promise<[typeof App, WebAssembly.Module]> {
  if (!window.WebAssembly) {
    throw { code: "NO_WEBASSEMBLY", detail: "WebAssembly is off. Exempt this site from Lockdown Mode." };
  }
  const address = `${server}/widget/${version}/app`;
  // A browser remembers an import that failed, so each later attempt needs an address of its own.
  const [app, module] = await Promise.all([
    import(/* @vite-ignore */ /* webpackIgnore: true */ `${address}.js${attempts ? `?${attempts}` : ""}`),
    WebAssembly.compileStreaming(fetch(`${address}.wasm`)),
  ]).catch((cause) => {
    attempts++;
    const detail = `${cause} Allow ${server} in script-src, connect-src and blockers, and 'wasm-unsafe-eval'.`;
    throw { code: "BLOCKED", detail };
  });
  if (app.fits(module) || version != VERSION) return [app, module];
  // The server answers a version that it does not know with its current files.
  return fetchApp(server, `${Date.now()}`);
}

type Holder = { modelContext?: Tools.ModelContext };

/** Looks for WebMCP for ten seconds, because polyfills and origin trial tokens arrive late. */
export function offerTools(server: string, signal: AbortSignal, token: () => string, looks = 40) {
  const context = (document as Holder).modelContext ?? (navigator as Holder).modelContext;
  if (signal.aborted) return;
  if (context) {
    import(/* @vite-ignore */ /* webpackIgnore: true */ `${server}/widget/${VERSION}/tools.js`).then(
      (tools: typeof Tools) => tools.offer(context, server, signal, token),
      () => {},
    );
  } else if (looks) setTimeout(offerTools, 250, server, signal, token, looks - 1);
}
