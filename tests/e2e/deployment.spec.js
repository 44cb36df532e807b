import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { expect, test } from "./support/fixtures.js";
import { freePort, gate } from "./support/http.js";

const CONTACT = "mailto:help@shop.example";

test("every state works under the documented policy, with Trusted Types enforced", async ({
  visit,
  chat,
  show,
  model,
  webnav,
  page,
}) => {
  const [, documented] = (await readFile("docs/embedding.md", "utf8")).match(
    /^Content-Security-Policy: (.*)$/m,
  );
  const policy = documented.replaceAll("https://chat.example.com", webnav.url);
  await visit({
    headers: {
      "content-security-policy": `default-src 'none'; require-trusted-types-for 'script'; trusted-types 'none'; ${policy}`,
    },
  });
  await chat.open();
  model.reply("# Title\n\n1. `one`\n\n| a |\n|---|\n| [b](/b) |");
  await chat.say("Markdown");
  await show({
    title: "All",
    fields: [{ label: "a", value: "b" }],
    items: [{ title: "c" }],
    products: [{ name: "d", image: "/d.svg" }, { name: "e" }],
    options: [{ label: "f", value: "f" }],
    buttons: [{ label: "g", url: "/g" }],
  });
  await expect(chat.lastCard.locator("img")).toHaveJSProperty("naturalWidth", 150);
  await chat.choose("Book a fitting");
  await chat.lastCard.getByLabel("Guests").press("Enter");
  await expect(chat.lastCard).toContainText("Fill this in.");
  await page.setViewportSize({ width: 390, height: 700 });
  await chat.more("Delete conversation");
  await expect(chat.messages).toHaveCount(1);
});

const FAILURES = {
  "no WebAssembly": [
    /WebAssembly is off.*Lockdown Mode/,
    ({ page }) => page.addInitScript(() => delete window.WebAssembly),
  ],
  "a blocked download": [
    /Allow .* in script-src, connect-src and blockers/,
    ({ page }) => page.route("**/app.wasm", (route) => route.abort()),
  ],
  "a policy without 'wasm-unsafe-eval'": [
    /CompileError.*'wasm-unsafe-eval'/,
    ({ webnav }) => ({ headers: { "content-security-policy": `script-src ${webnav.url}` } }),
  ],
  "a server that is down": [
    /did not answer. Check that it runs/,
    ({ page }) => page.route(/\/(v1|widget)\//, (route) => route.abort()),
  ],
};

for (const [what, [advice, arrange]] of Object.entries(FAILURES)) {
  test(`${what} gives the shopper a way on, and the console the cause`, async ({
    visit,
    page,
    chat,
    site,
    webnav,
    logged,
  }) => {
    logged.allow(advice, /Failed to load resource/, /Content Security Policy/);
    await site.set({ contact_url: CONTACT });
    await visit({ query: `?site=${site.url}`, ...(await arrange({ page, webnav })) });
    await page.evaluate(() => WebnavWidget.send("My question"));
    await expect(chat.alert).toContainText("Chat is not available");
    await expect(chat.alert.getByRole("link", { name: "help@shop.example" })).toHaveAttribute(
      "href",
      CONTACT,
    );
    await expect(chat.box).toHaveValue("My question");
    expect(logged.lines.filter((line) => line.startsWith("Webnav"))).toEqual([expect.stringMatching(advice)]);
  });
}

test("a site that is not registered is told how to register", async ({ site, page, chat, logged }) => {
  logged.allow(/webnav site add/, /status of 403/);
  site.use({ data: { "contact-url": CONTACT, lang: "fr" } });
  await page.goto(site.url.replace("127.0.0.1", "localhost"));
  await chat.launcher.click();
  await expect(chat.alert.getByRole("link")).toHaveAttribute("href", CONTACT);
  expect(logged.lines.join()).toContain("webnav site add");
});

test("after a failed download the next try opens", async ({ visit, page, chat, logged }) => {
  logged.allow(/Failed to load resource/, /Webnav: .*Allow/);
  await page.route("**/app.js*", (route) => route.abort());
  await visit();
  await chat.launcher.click();
  await expect(chat.alert).toBeVisible();
  await page.unrouteAll();
  await chat.say("Now?");
  await expect(chat.alert).toBeHidden();
});

test("a crash in the wasm is shown, and the conversation comes back", async ({
  visit,
  page,
  chat,
  logged,
}) => {
  logged.allow(/Webnav: Error: broken by the page/);
  await visit();
  await chat.open();
  await chat.say("Before");
  await page.evaluate(() => {
    document.createTextNode = () => {
      delete document.createTextNode;
      throw new Error("broken by the page");
    };
  });
  await chat.type("During");
  await expect(chat.alert).toContainText("Chat is not available");
  await chat.say("After");
  await expect(chat.messages).toHaveText([/help/, /Before/, "Noted.", /During/, "Noted.", /After/, "Noted."]);
  await expect(chat.widget.getByLabel("More options")).toHaveCount(1);
});

test("a loader from before an upgrade still opens, even with one old file in the cache", async ({
  visit,
  page,
  chat,
}) => {
  const version = await readFile("dist/version", "utf8");
  await page.route("**/widget.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: (await response.text()).replaceAll(version, "0123456789") });
  });
  const emptyModule = Buffer.from("\0asm\x01\0\0\0");
  await page.route("**/0123456789/app.wasm", async (route) =>
    route.fulfill({ response: await route.fetch(), body: emptyModule }),
  );
  await visit();
  await chat.open();
  await chat.say("Hello");
});

test("files are compressed, and cached for good only under their own version", async ({
  request,
  webnav,
}) => {
  const version = await readFile("dist/version", "utf8");
  const get = (path, headers) =>
    request.get(webnav.url + path, { headers: { "accept-encoding": "gzip, br", ...headers } });
  const current = await get(`/widget/${version}/app.wasm`);
  expect(current.headers()).toMatchObject({
    "content-encoding": "br",
    "cache-control": expect.stringContaining("immutable"),
  });
  expect(await current.body()).toEqual(await readFile("dist/app.wasm"));
  expect((await get("/widget/older/app.js")).headers()["cache-control"]).toBe("no-cache");
  expect((await get("/widget/older/version")).status()).toBe(404);

  const loader = await get("/widget.js", { "accept-encoding": "gzip" });
  expect(await loader.text()).toBe(await readFile("dist/widget.js", "utf8"));
  expect(
    (await get("/widget.js", { "accept-encoding": "gzip", "if-none-match": loader.headers().etag })).status(),
  ).toBe(304);
});

test("a reply streams through nginx with its default settings", async ({
  visit,
  chat,
  model,
  webnav,
  request,
}, info) => {
  const [folder, port] = [info.outputPath("nginx"), await freePort()];
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (name) => `${name}_temp_path ${name};`,
  );
  const server = `server { listen 127.0.0.1:${port}; location / { proxy_pass ${webnav.url}; } }`;
  await mkdir(folder, { recursive: true });
  await writeFile(
    `${folder}/conf`,
    `daemon off; master_process off; pid pid; events {} http { access_log off; ${temporary.join("")} ${server} }`,
  );
  const nginx = spawn("nginx", ["-p", folder, "-c", "conf", "-e", "stderr"], {
    env: { PATH: `${process.env.PATH}:/usr/sbin` },
  });
  try {
    await once(nginx, "spawn");
    await expect(() => request.get(`http://127.0.0.1:${port}/widget.js`)).toPass();
    const rest = gate();
    model.reply("Early words, ", rest, "late words.");
    await visit({ server: `http://127.0.0.1:${port}` });
    await chat.open();
    await chat.type("Hello");
    await expect(chat.log).toContainText("Early words,");
    rest.open();
    await expect(chat.log).toContainText("late words.");
  } finally {
    nginx.kill();
  }
});
