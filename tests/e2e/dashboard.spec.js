import { readFile } from "node:fs/promises";
import { Chat } from "./support/chat.js";
import { PASSWORD, expectSound, open, press } from "./support/dashboard.js";
import { test as base, expect, running } from "./support/fixtures.js";
import { serve } from "./support/http.js";
import { startWebnav } from "./support/webnav.js";

const test = base.extend({
  fresh: ({ merchant }, use) => running(startWebnav(["serve"], { WEBNAV_PRIVATE_ORIGINS: merchant.url }), use),
  // A shop whose page holds whatever is put in `shop.tag`.
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  async shop({}, use) {
    const shop = await serve((_request, response) => {
      const page = `<!doctype html><html lang="en"><title>Shop</title><link rel="icon" href="data:,">${shop.tag}`;
      response.writeHead(200, { "content-type": "text/html" }).end(page);
    });
    await running(shop, use);
  },
});
test.use({ permissions: ["clipboard-read", "clipboard-write"] });

async function setUp(page, webnav, shop) {
  await page.goto(webnav.setUpLink);
  await expectSound(page);
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Save and continue");
  await page.getByLabel("Shop address").fill(`${shop.url.replace("http://", "")}/cart/`);
  await expectSound(page);
  await press(page, "Add site");
}

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 390],
]) {
  test(`from the set-up link to a confirmed order in the call log: ${colorScheme}, ${width} px`, async ({ page, context, fresh, shop, merchant }) => {
    test.slow();
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 844 });
    await setUp(page, fresh, shop);
    await press(page, "Copy the script tag");
    await expect(page.getByText("Copied")).toBeVisible();
    shop.tag = await page.evaluate(() => navigator.clipboard.readText());

    await page.getByRole("link", { name: "See the next step" }).click();
    await expectSound(page);
    await page.getByRole("link", { name: "Connect", exact: true }).click();
    await page.getByLabel("MCP endpoint").fill(`${merchant.url}/mcp`);
    await page.getByLabel("Header name").fill("Authorization");
    await page.getByLabel("Header value").fill("Bearer for-the-shop");
    await press(page, "Test connection");
    await expect(page.getByRole("status")).toContainText("offers 5 tools");
    await expect(page.getByLabel("Needs confirmation: create_order")).toBeChecked();
    await expect(page.getByRole("switch", { name: "my_balance" })).not.toBeChecked();
    await page.getByLabel("MCP endpoint").press("Enter");
    await expect(page.getByRole("status")).toContainText("Shoppers can use 2 tools now.");

    const chat = new Chat(await context.newPage());
    await chat.page.goto(shop.url);
    await chat.open();
    await chat.choose("Browse products");
    for (const button of ["Add to basket: Mug", /View basket \(1\)/, "Review order", "Confirm"]) await chat.button(button).click();
    await expect(chat.card("Order A-1 placed")).toBeVisible();
    await chat.page.close();

    await open(page, "Call log");
    await page.getByLabel("Order id").fill("a-1");
    const download = page.waitForEvent("download");
    await page.getByRole("button", { name: "Export CSV" }).click();
    const [, ...exported] = (await readFile(await (await download).path(), "utf8")).trim().split("\r\n");
    expect(exported).toEqual([expect.stringContaining('"create_order","yes","ok","","A-1"')]);
    await press(page, "Filter");
    const rows = page.locator("tbody tr");
    await expect(rows).toHaveText([/create_order.*Order A-1.*OK.*"sku":"MUG"/]);
    await rows.getByRole("link", { name: "Transcript" }).click();
    await expect(page.getByRole("region", { name: "Transcript" })).toContainText("Order A-1 placed");
    await expectSound(page);

    for (const address of await page.locator(".side nav a").evaluateAll((links) => links.map((link) => link.href))) {
      await page.goto(address);
      await expectSound(page);
    }
    await press(page, "Sign out");
    await page.getByLabel("Password").fill(PASSWORD);
    await expectSound(page);
    await press(page, "Sign in");
    await expect(page.locator(".figure")).toHaveText(["1", "1", "0", "0"]);
  });
}

test("the real widget previews a look that is not saved, and answers", async ({ page, fresh, shop }) => {
  await setUp(page, fresh, shop);
  await open(page, "Appearance");
  const chat = new Chat(page.frameLocator("iframe"));
  await expect(chat.log).toBeVisible();
  await page.getByLabel("Greeting").fill("Ahoy there");
  await page.getByLabel("Pick a colour").fill("#116644");
  await page.getByLabel("Text to replace").selectOption("widget.send");
  await page.getByLabel("Your wording").fill("Fire away");
  await expect(chat.button("Fire away")).toBeVisible();
  await expect(chat.log).toContainText("Ahoy there");
  await expect(chat.widget.locator("[part=root]")).toHaveCSS("--brand", "#116644");
  await expect(page.getByLabel("Your wording")).toBeFocused();

  await page.getByLabel("Accent colour").fill("greenish");
  await expect(page.getByRole("region", { name: "Preview" })).toContainText("must be a colour");
  await chat.say("Hello from the preview");
  await chat.box.fill("A draft");
  await page.getByLabel("Accent colour").fill("#116644");
  await page.getByLabel("Starter questions").fill("Do you ship abroad?");
  await expect(chat.button("Do you ship abroad?")).toBeVisible();
  await expect(chat.box).toBeEmpty();
  expect(await page.evaluate(() => Object.keys({ ...localStorage, ...sessionStorage }).filter((key) => key.startsWith("webnav:")))).toEqual([]);
  await open(page, "Conversations");
  await expect(page.getByRole("link", { name: "Hello from the preview" })).toBeVisible();
  await open(page, "Appearance");
  await expect(page.getByLabel("Greeting")).toHaveValue("Ahoy there");
  await press(page, "Discard");
  await page.reload();
  await expect(page.getByLabel("Greeting")).toBeEmpty();
});
