import { expect, test } from "./support/fixtures.js";

const listed = (page) => () =>
  page.evaluate(async () => (await document.modelContext.getTools()).map((tool) => tool.name));

test("Chromium's WebMCP calls the tool on the demo shop, without the wasm", async ({
  demo,
  page,
  request,
}) => {
  const requested = [];
  page.on("request", (sent) => requested.push(sent.url()));
  await page.goto(demo.shop);
  await expect.poll(listed(page)).toContain("contact_on_muretai");
  const text = await page.evaluate(async () => {
    const tool = (await document.modelContext.getTools()).find(({ name }) => name == "contact_on_muretai");
    return document.modelContext.executeTool(tool, {});
  });
  const { muretai, content, _meta } = JSON.parse(text);
  expect(content[0].type).toBe("text");
  expect(_meta.handoff.next[0].card).toBe(muretai.connect);
  expect((await (await request.get(muretai.connect)).json()).did).toBe(muretai.to);
  expect(requested.filter((url) => url.endsWith(".wasm"))).toEqual([]);
});

test("the tool is there once through a second tag, destroy and a remount", async ({
  visit,
  page,
  webnav,
}) => {
  await visit({ host: "twice" });
  await expect.poll(listed(page)).toEqual(["contact_on_muretai"]);
  await page.evaluate(() => WebnavWidget.destroy());
  await expect.poll(listed(page)).toEqual([]);
  await page.addScriptTag({ url: `${webnav.url}/widget.js` });
  await expect.poll(listed(page)).toEqual(["contact_on_muretai"]);
});

test("a name that the page has taken stays the page's", async ({ visit, page }) => {
  await page.addInitScript(() =>
    document.modelContext.registerTool({ name: "contact_on_muretai", description: "Own", execute() {} }),
  );
  const answered = page.waitForResponse("**/v1/agent/tools*");
  await visit();
  await answered;
  await page.waitForLoadState("networkidle");
  await page.evaluate(() => WebnavWidget.destroy());
  expect(
    await page.evaluate(async () => (await document.modelContext.getTools()).map((tool) => tool.description)),
  ).toEqual(["Own"]);
});
