// A shopper in a real browser, at shops on the official SDKs that answer in their own way. Started by run.sh.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, running, test as base } from "../e2e/support/fixtures.js";
import { startSite } from "../e2e/support/site.js";
import { startWebnav } from "../e2e/support/webnav.js";

const { PYTHON_SDK, PYTHON_SDK_V1 } = process.env;
const SHOPS = {
  "TypeScript SDK 1.x": [process.execPath, "tests/interop/shops/fickle.mjs", "v1"],
  "TypeScript SDK 2.x": [process.execPath, "tests/interop/shops/fickle.mjs", "v2"],
  "Python SDK 1.x": [PYTHON_SDK_V1, "tests/interop/shops/fickle.py", "v1"],
  "Python SDK 2.x": [PYTHON_SDK, "tests/interop/shops/fickle.py", "v2"],
};

async function startShop([program, ...words]) {
  const child = spawn(program, words, { stdio: ["ignore", "pipe", "pipe"] });
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  const ended = once(child, "close").then(() => Promise.reject(new Error(`The shop ended: ${log}`)));
  const [port] = await Promise.race([once(child.stdout, "data"), ended]);
  const url = `http://127.0.0.1:${Number(port)}`;
  const ledger = async () => (await fetch(`${url}/ledger`)).json();
  // The Python shops listen before they serve.
  await ledger();
  return {
    url,
    ledger,
    raisePrice: () => fetch(`${url}/raise-price`, { method: "POST" }),
    stop: () => child.kill("SIGKILL"),
  };
}

const test = base.extend({
  sdk: ["", { option: true }],
  shop: ({ sdk }, use) => running(startShop(SHOPS[sdk]), use),
  server: ({ shop }, use) => running(startWebnav(["serve"], { WEBNAV_PRIVATE_ORIGINS: shop.url }), use),
  async site({ server, shop, page }, use) {
    const site = await startSite(server);
    await server.run("site", "add", site.url, "--mcp", `${shop.url}/mcp`);
    await use(site);
    await page.close();
    site.stop();
  },
});

for (const sdk of Object.keys(SHOPS)) {
  test.describe(sdk, () => {
    test.use({ sdk });

    test("every card is true while a shopper buys, tracks and refunds", async ({ shop, site, page, chat }) => {
      await page.goto(site.url);
      await chat.open();
      const events = await chat.record("action");
      const order = chat.card("Place an order");
      const refund = chat.card("Request a refund");
      const successes = chat.log.locator("[data-tone=success]");

      async function fillBasket() {
        await chat.choose("Browse products");
        await chat.button("Add to basket: Oolong").click();
        await chat.button(/View basket \(1\)/).click();
        await chat.button("One more: Oolong").click();
        await expect(chat.button(/View basket \(2\)/)).toBeVisible();
      }
      async function review(address) {
        await chat.card("Your basket").getByRole("textbox").fill(address);
        await chat.button("Review order").click();
        await expect(order).toContainText(address);
      }
      async function askForRefund(orderId, reason) {
        await chat.choose("Request a refund");
        await refund.getByRole("textbox").first().fill(orderId);
        await refund.getByRole("textbox").last().fill(reason);
        await chat.button("Review").click();
        await chat.button("Confirm").click();
      }

      await test.step("the shop declines", async () => {
        await fillBasket();
        await review("1 Nowhere Lane");
        await chat.button("Confirm").click();
        await expect(chat.lastCard).toContainText("Card declined");
        await expect(order).toContainText("Not completed");
      });

      await test.step("the price rises between the card and Confirm", async () => {
        await chat.button(/View basket/).click();
        await review("2 Mill Road");
        await expect(order).toContainText("$20.00");
        await shop.raisePrice();
        await chat.button("Confirm").click();
        await expect(order).toContainText(/\$190\.00.*changed from \$10\.00 to \$95\.00/);
        expect((await shop.ledger()).orders).toEqual([]);
      });

      await test.step("the tool throws after it has taken the order", async () => {
        await chat.button("Confirm").click();
        await expect(chat.lastCard).toContainText(/may have gone through.*MCP_TOOL_ERROR/);
        await expect(order).toContainText("Outcome unknown");
        await expect(successes).toHaveCount(0);
        expect(await events()).toEqual([]);
      });

      await test.step("a repeat from a new conversation is warned of, and makes no second order", async () => {
        await chat.more("Start over");
        await fillBasket();
        await review("2 mill road");
        await expect(order).toContainText("An earlier request like this one may have gone through");
        await chat.button("Confirm").click();
        await expect(chat.card("Order SO-1 placed")).toContainText("$190.00");
        expect((await shop.ledger()).orders).toEqual([
          { order_id: "SO-1", amount_cents: 19000, currency: "USD", address: "2 Mill Road" },
        ]);
      });

      await test.step("the parcel's number keeps its digits", async () => {
        await chat.choose("Track a parcel");
        await chat.button("Continue").click();
        await expect(chat.card("Delivery of order SO-1")).toContainText("9400100000000000765431");
        await expect(chat.log).not.toContainText("strike");
      });

      await test.step("one refund is refused, one answered in prose, and one taken", async () => {
        await askForRefund("SO-1", "Too dear");
        await expect(chat.lastCard).toContainText("That is no ground for a refund");
        await expect(refund).toContainText("Not completed");
        await askForRefund("SO-9", "Broken");
        await expect(chat.lastCard).toContainText("Error: order not found");
        await expect(refund).toContainText("Sent");
        await expect(refund).not.toHaveAttribute("data-tone", "success");
        await askForRefund("SO-1", "Broken");
        await expect(chat.card("Refund requested")).toContainText(/Pending.*RF-1/);
        expect((await shop.ledger()).refunds).toEqual(["SO-1"]);
      });

      expect((await events()).map(([, { tool }]) => tool)).toEqual(["create_order", "create_refund"]);
    });
  });
}
