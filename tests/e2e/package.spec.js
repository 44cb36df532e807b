import { execFile } from "node:child_process";
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { createServer, build, preview } from "vite";
import { expect, test } from "./support/fixtures.js";
import { connectTo } from "./support/merchant.js";

let app;
const run = async (command, ...words) => (await promisify(execFile)(command, words, { cwd: app })).stdout;

test.beforeAll(async ({ webnav }) => {
  app = await mkdtemp(join(tmpdir(), "webnav-app-"));
  await writeFile(`${app}/package.json`, '{ "type": "module" }');
  const tarball = (await run("npm", "pack", "--silent", resolve("."))).trim();
  await run("npm", "install", "--offline", "--no-audit", `./${tarball}`);
  await mkdir(`${app}/src`);
  for (const name of ["react", "react-dom"])
    await symlink(resolve("node_modules", name), `${app}/node_modules/${name}`);

  // The component is the one in the docs.
  const [, component] = (await readFile("docs/embedding.md", "utf8")).match(/```jsx\n([^]*?)```/);
  await writeFile(`${app}/src/chat.jsx`, component.replace("https://chat.example.com", webnav.url));
  await writeFile(
    `${app}/src/main.jsx`,
    `import { StrictMode } from "react";
    import { createRoot } from "react-dom/client";
    import { ShopChat } from "./chat.jsx";
    window.root = createRoot(document.querySelector("main"));
    root.render(<StrictMode><ShopChat user={{ id: 1, token: "good" }} /></StrictMode>);`,
  );
  await writeFile(
    `${app}/index.html`,
    '<link rel="icon" href="data:,"><main></main><script type="module" src="/src/main.jsx"></script>',
  );
});

test.afterAll(() => rm(app, { recursive: true }));

const local = { host: "127.0.0.1", port: 0 };
const VITE = {
  "Vite's development server, where strict mode mounts twice": async (root) =>
    (await createServer({ root, logLevel: "warn", server: local })).listen(),
  "a Vite build": async (root) => (
    await build({ root, logLevel: "warn" }),
    preview({ root, preview: local })
  ),
};

for (const [what, start] of Object.entries(VITE)) {
  test(`the packed tarball works in React on ${what}`, async ({ webnav, merchant, page, chat, logged }) => {
    logged.allow(/^\[vite\] connect/, /React DevTools/);
    const vite = await start(app);
    try {
      const [url] = vite.resolvedUrls.local;
      await webnav.run("site", "add", url, ...connectTo(merchant));
      await page.goto(url);
      await chat.open();
      await chat.choose("My balance");
      await expect(chat.card("Your balance is 40")).toBeVisible();
      await expect(chat.widget).toHaveCount(1);
      await page.evaluate(() => root.unmount());
      await expect(chat.widget).toHaveCount(0);
    } finally {
      await vite.close();
    }
  });
}

test("importing it during server rendering does nothing", async () => {
  const script = `const before = Object.keys(globalThis).length;
    const { mount } = await import("webnav-widget");
    console.log(typeof mount, Object.keys(globalThis).length - before)`;
  expect(await run("node", "--input-type=module", "--eval", script)).toMatch(/^function \S*0/);
});

test("its types accept a right call and refuse a wrong one", async () => {
  await writeFile(
    `${app}/use.ts`,
    `import { mount } from "webnav-widget";
    mount({ server: "" }).on("action", ({ orderId }) => orderId.length);
    window.WebnavWidget?.setUserToken("token", { userId: 1 });
    // @ts-expect-error
    mount({ server: "", mode: "sideways" });`,
  );
  expect(
    await run(resolve("node_modules/.bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", "use.ts"),
  ).toBe("");
});
