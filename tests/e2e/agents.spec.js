import { readFile } from "node:fs/promises";
import { expect, running, test as base } from "./support/fixtures.js";
import { freePort } from "./support/http.js";
import { checkSite, seam, visitor } from "./support/muretai.js";
import { startNginx } from "./support/nginx.js";
import { startWebnav } from "./support/webnav.js";

const test = base.extend({
  shop: async ({ browserName: _browser }, use) => use(`http://127.0.0.1:${await freePort()}`),
  ownDemo: ({ browserName: _browser }, use) => running(startWebnav(["demo", "--shop-port", "0"]), use),
  ownServer: ({ shop }, use) => running(startWebnav(["serve"], { WEBNAV_PRIVATE_ORIGINS: shop }), use),
});

async function openDashboard(page, webnav, name) {
  await page.request.post(webnav.setUpLink, { form: { password: "a password for tests" } });
  await page.goto(`${webnav.url}/admin`);
  await go(page, name);
}

const go = (page, name) => page.getByRole("link", { name }).first().click();
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

async function expectVerifiedDoor(shop) {
  const report = await checkSite(shop);
  expect(report.rows.filter(({ level }) => level == "FAIL")).toEqual([]);
  expect(report.verdict).toContain("door: present, and verified");
  expect(report.verification).toMatchObject({ door: { reached: "door-answered" }, refusal: { state: "teaches" } });
  return report;
}

test("muretai's checker verifies the demo shop's door under both its names", async ({ demo }) => {
  for (const shop of [demo.shop, demo.shop.replace("localhost", "127.0.0.1")]) {
    expect((await expectVerifiedDoor(shop)).summary.warnings).toEqual([]);
  }
});

test("an agent that signs with muretai's code is held, is approved and places an order", async ({ page, ownDemo: demo }) => {
  const agent = await visitor(demo.shop);
  expect(await agent.say("Hello \"Fellwick\"\t— 我想買杯子 ☕")).toContain("held");

  await openDashboard(page, demo, "Inbox");
  await go(page, agent.did);
  await page.getByLabel("Reply").fill("Welcome to Fellwick.");
  await press(page, "Send");
  await press(page, "Approve");
  await expect(page.getByRole("status")).toContainText("Approved");

  const found = await agent.say("enamel mug");
  expect(found).toContain("Welcome to Fellwick.");
  const items = [{ sku: found.match(/sku: ([\w-]+)/)[1], quantity: 2 }];
  const offer = await agent.say(JSON.stringify({ tool: "create_order", arguments: { items, address: "1 Quay Street" } }));
  const confirmation = offer.match(/confirm \w{4}-\w{4}/)[0];
  const placed = await agent.say(confirmation);
  const [payLink, order] = placed.match(/http\S+\/pay\/([\w-]+)\S+/);
  expect((await page.request.get(payLink)).ok()).toBe(true);
  expect(await agent.say(confirmation)).toContain("code is spent");
  expect(await agent.say(JSON.stringify({ tool: "query_order", arguments: { order_id: order } }))).toContain(order);

  await go(page, "Agents");
  await expect(page.getByText("Confirms your DID")).toHaveCount(2);
  await go(page, "Visitors and receipts");
  const downloading = page.waitForEvent("download");
  await page.getByRole("row", { name: order }).getByRole("link", { name: "Download" }).click();
  const file = JSON.parse(await readFile(await (await downloading).path()));
  expect(file.order_id).toBe(order);
  const receipt = [file.offer, file.confirmation];
  expect(receipt.map(({ text }) => text)).toEqual([offer, confirmation]);
  expect(receipt.map((message) => seam.verifyEnvelopeSignature(message))).toEqual([true, true]);
});

test("an agent that signs with a delegated key, as muretai's nodes do, is heard", async ({ demo }) => {
  const agent = await visitor(demo.shop, { delegates: true });
  expect(await agent.say("Hello")).toContain("held");
});

test("the dashboard's nginx lines make the shop's origin confirm the DID", async ({ page, request, shop, ownServer: webnav }, info) => {
  await webnav.run("site", "add", shop);
  await openDashboard(page, webnav, "Agents");
  await press(page, "Check now");
  await expect(page.getByText("Careful visitors will refuse the handoff")).toBeVisible();
  const lines = await page.getByRole("button", { name: "Copy the nginx lines" }).getAttribute("data-copy");

  const nginx = await startNginx(info.outputPath("nginx"), new URL(shop).port, `${lines} location / { return 200 "The shop"; }`);
  try {
    await press(page, "Check now");
    await expect(page.getByText("Confirms your DID")).toBeVisible();
    const called = await request.post(`${webnav.url}/v1/agent/call`, { data: { site: shop, tool: "contact_on_muretai" } });
    expect((await called.json()).muretai.connect).toBe(shop + seam.AGENT_CARD_PATH);
    await expectVerifiedDoor(shop);
    expect((await webnav.run("contact", `${shop}/products/mug`, "Hello")).stdout).toContain("held");
    expect(await (await request.get(`${shop}/agents-of-change`)).text()).toBe("The shop");
  } finally {
    nginx.stop();
  }
});
