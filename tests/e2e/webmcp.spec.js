import { expect, test } from "./support/fixtures.js";

/** The first shape of the API: it throws on a duplicate name, ignores signals and has `unregisterTool`. */
function installOldApi() {
  const tools = new Map();
  const registerTool = (tool) => {
    if (tools.has(tool.name)) throw new DOMException("duplicate", "InvalidStateError");
    tools.set(tool.name, tool);
  };
  navigator.modelContext = { tools, registerTool, unregisterTool: (name) => tools.delete(name) };
}

const names = (page) => () => page.evaluate(() => [...navigator.modelContext.tools.keys()]);

test("the tool is registered on navigator.modelContext, removed by destroy and back after a remount", async ({
  visit,
  page,
  webnav,
}) => {
  await page.addInitScript(installOldApi);
  await visit();
  await expect.poll(names(page)).toEqual(["contact_on_muretai"]);
  const result = await page.evaluate(() => navigator.modelContext.tools.get("contact_on_muretai").execute());
  expect(result.muretai.to).toMatch(/^did:key:z/);
  await page.evaluate(() => WebnavWidget.destroy());
  expect(await names(page)()).toEqual([]);
  await page.addScriptTag({ url: `${webnav.url}/widget.js` });
  await expect.poll(names(page)).toEqual(["contact_on_muretai"]);
});

test("an API that arrives late is found, and a failed call is a result", async ({ visit, page, logged }) => {
  logged.allow(/Failed to load resource/);
  await visit();
  await page.waitForLoadState("networkidle");
  await page.evaluate(installOldApi);
  await expect.poll(names(page)).toEqual(["contact_on_muretai"]);
  await page.route("**/v1/agent/call", (route) => route.abort());
  const result = await page.evaluate(() =>
    navigator.modelContext.tools.get("contact_on_muretai").execute({}),
  );
  expect(result).toMatchObject({ isError: true, content: [{ type: "text" }] });
});

test("a page's own tool of the same name is left alone", async ({ visit, page }) => {
  await page.addInitScript(
    `(${installOldApi})(); navigator.modelContext.registerTool({ name: "contact_on_muretai", own: true })`,
  );
  const listed = page.waitForResponse("**/v1/agent/tools*");
  await visit();
  await listed;
  await page.waitForLoadState("networkidle");
  await page.evaluate(() => WebnavWidget.destroy());
  expect(await page.evaluate(() => navigator.modelContext.tools.get("contact_on_muretai").own)).toBe(true);
});

test("it works under @mcp-b/webmcp-polyfill", async ({ visit, page }) => {
  await visit();
  await page.addScriptTag({ url: "/polyfill.js" });
  const listed = () =>
    page.evaluate(async () => (await document.modelContext.getTools()).map((tool) => tool.name));
  await expect.poll(listed).toEqual(["contact_on_muretai"]);
  const result = await page.evaluate(async () =>
    document.modelContext.executeTool((await document.modelContext.getTools())[0], "{}"),
  );
  expect(JSON.parse(result).muretai.to).toMatch(/^did:key:z/);
  await page.evaluate(() => WebnavWidget.destroy());
  await expect.poll(listed).toEqual([]);
});
