// A stock Firefox over WebDriver. Playwright can only drive a build of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect } from "@playwright/test";
import { freePort } from "./http.js";

export async function startFirefox() {
  const port = await freePort();
  const driver = spawn("geckodriver", ["--port", port, "--websocket-port", await freePort()]);
  process.once("exit", () => driver.kill());
  let printed = "";
  for (const stream of [driver.stdout, driver.stderr]) stream.on("data", (chunk) => (printed += chunk));
  await once(driver.stdout, "data");

  let base = `http://127.0.0.1:${port}/session`;
  async function command(path, body, method = body ? "POST" : "GET") {
    const headers = { "content-type": "application/json" };
    const { value } = await (
      await fetch(base + path, { method, headers, body: JSON.stringify(body) })
    ).json();
    if (value?.error) throw new Error(`${value.error}: ${value.message}`);
    return value;
  }
  const options = {
    binary: process.env.FIREFOX,
    args: ["-headless"],
    prefs: { "devtools.console.stdout.content": true },
  };
  base += `/${(await command("", { capabilities: { alwaysMatch: { "moz:firefoxOptions": options } } })).sessionId}`;

  await command("/window/rect", { width: 1280, height: 900 });

  /** Finds the last match in the widget, or else in the page, whose name or text matches. */
  async function find(selector, pattern = /^/) {
    const script = `const [selector, pattern] = arguments;
      const roots = [document, document.querySelector("webnav-widget")?.shadowRoot];
      return roots.flatMap((root) => [...(root?.querySelectorAll(selector) ?? [])])
        .findLast((found) => found.checkVisibility() && [found.ariaLabel, found.textContent].some((text) => RegExp(pattern).test(text ?? "")));`;
    const found = await command("/execute/sync", { script, args: [selector, pattern.source] });
    if (!found) throw new Error(`no ${selector} matches ${pattern}`);
    return `/element/${Object.values(found)[0]}`;
  }
  const until = async (step) => {
    let result;
    await expect(async () => (result = await step())).toPass({ timeout: 30_000, intervals: [100] });
    return result;
  };

  return {
    goto: (url) => command("/url", { url }),
    click: (selector, pattern) => until(async () => command(`${await find(selector, pattern)}/click`, {})),
    type: (selector, pattern, text) =>
      until(async () => command(`${await find(selector, pattern)}/value`, { text })),
    text: (selector, pattern) =>
      until(async () => command(`${await find(selector, pattern)}/property/textContent`)),
    tab: (index) =>
      until(async () => command("/window", { handle: (await command("/window/handles"))[index] })),
    /** What pages have logged or thrown. */
    logged: () => printed.split("\n").filter((line) => /^console\.\w+: "|^JavaScript \w+: http/.test(line)),
    async stop() {
      await command("", undefined, "DELETE");
      driver.kill();
    },
  };
}
