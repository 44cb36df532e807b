import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { build, preview } from "vite";
import { expect, test } from "../e2e/support/fixtures.js";

for (const source of process.env.NPM_SOURCES.split(" ")) {
  const kind = source.startsWith("git+") ? "a git URL" : "its tarball";
  test(`the npm package from ${kind} places an order in a Vite app`, async ({ webnav, merchant, page, chat }) => {
    const root = await mkdtemp(join(tmpdir(), "webnav-app-"));
    const script = `import { mount } from "webnav-widget"; mount({ server: "${webnav.url}" });`;
    await writeFile(`${root}/package.json`, '{ "type": "module" }');
    await writeFile(`${root}/index.html`, `<link rel="icon" href="data:,"><script type="module">${script}</script>`);
    await promisify(execFile)("npm", ["install", "--no-audit", source], { cwd: root });
    await build({ root, logLevel: "warn" });
    const vite = await preview({ root, preview: { host: "127.0.0.1", port: 0 } });
    try {
      const [url] = vite.resolvedUrls.local;
      await webnav.run("site", "add", url, "--mcp", `${merchant.url}/mcp`);
      merchant.calls = [];
      await page.goto(url);
      await chat.open();
      await chat.choose("Browse products");
      for (const name of ["Add to basket: Mug", /View basket/, "Review order", "Confirm"]) await chat.button(name).click();
      await expect(chat.card("Order A-1 placed")).toBeVisible();
      expect(merchant.callsTo("create_order").map((call) => call.arguments)).toEqual([{ items: [{ sku: "MUG", quantity: 1 }] }]);
    } finally {
      await vite.close();
      await rm(root, { recursive: true });
    }
  });
}
