import { PASSWORD, expectSound, open, openInbox, press } from "./support/dashboard.js";
import { test as base, expect, running } from "./support/fixtures.js";
import { gate } from "./support/http.js";
import { startSmtp } from "./support/smtp.js";
import { startWebnav } from "./support/webnav.js";

const SHOP = "https://shop.example";

const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  smtp: ({}, use) => running(startSmtp(), use),
  /** A server that sends mail, with one site, whose inbox is open in `page`. */
  async server({ smtp, page, context }, use) {
    const variables = { WEBNAV_SMTP_URL: smtp.url, WEBNAV_MAIL_FROM: "chat@shop.example" };
    await running(startWebnav(["serve"], variables), async (server) => {
      await server.run("site", "add", SHOP);
      await openInbox(page, server, SHOP);
      await use(server);
      await Promise.all(context.pages().map((tab) => tab.close()));
    });
  },
  /** Posts to the shopper's API. */
  send: ({ server, request }, use) =>
    use((route, body) => request.post(`${server.url}/v1/${route}`, { data: { site: SHOP, ...body } })),
  /** A shopper's thread, open in `page`. Gives the conversation's secret. */
  async conversation({ send, page }, use) {
    const events = await (await send("chat", { text: "Hello" })).text();
    const [, conversation] = events.match(/"conversation":"(.+?)"/);
    await send("lead", { conversation, name: "Ada", email: "ada@mail.example", message: "My kettle leaks." });
    await page.getByRole("link", { name: /Ada.*My kettle leaks/ }).click();
    await page.waitForLoadState();
    await use(conversation);
  },
});

const replies = (page) => page.getByRole("log", { name: "Transcript" }).locator(".person .bubble");

test("typing goes on while replies are sent, and neither a button nor an update disturbs it", async ({ page, conversation, send }) => {
  const box = page.getByLabel("Reply");
  await box.fill("Sorry");
  await press(page, "Take over");
  await expect(page.getByRole("button", { name: "Hand back" })).toBeFocused();
  await expect(box).toHaveValue("Sorry");

  const slow = gate();
  await page.route(page.url(), (route) => slow.then(() => route.continue()), { times: 1 });
  await box.press("End");
  await page.keyboard.type(" about that.\nWhich order?\nAnd the col");
  slow.open();
  await expect(replies(page)).toHaveText(["Sorry about that.", "Which order?"]);
  await send("lead", { conversation, email: "right@mail.example" });
  await expect(page.getByRole("link", { name: "right@mail.example" })).toBeVisible();
  await page.keyboard.type("our?");
  await page.reload();
  await expect(box).toHaveValue("And the colour?");
});

test("a reply outlives a lost connection and an ended session", async ({ page, context, conversation, logged, send }) => {
  logged.allow(/ERR_INTERNET_DISCONNECTED|404/);
  const [box, thread] = [page.getByLabel("Reply"), page.url()];
  await context.setOffline(true);
  await box.pressSequentially("A new one is on its way.\n");
  await expect(page.getByText("Not sent. The server cannot be reached.")).toBeVisible();
  await expect(page.getByText("Updates have stopped.")).toBeVisible();
  await context.clearCookies();
  await context.setOffline(false);
  await expect(page.getByText("because you are signed out")).toBeVisible();
  await page.getByRole("link", { name: "Sign in" }).click();
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Sign in");
  await expect(page).toHaveURL(thread);
  await expect(box).toHaveValue("A new one is on its way.");
  await box.press("Enter");
  await expect(replies(page)).toHaveText(["A new one is on its way."]);

  await send("forget", { conversation });
  await expect(page.getByText("this has been deleted")).toBeVisible();
  await expect(page.getByText("Taken over")).toBeHidden();
});

test("a help page that is being written outlives an ended session", async ({ page, context, server }) => {
  await page.goto(page.url().replace("/inbox", "/help/page"));
  const text = page.locator("textarea");
  await page.getByLabel("Title").fill("Returns");
  await text.fill("Send it back within sixty days.");
  await context.clearCookies();
  await press(page, "Save page");
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Sign in");
  await expect(text).toHaveValue("Send it back within sixty days.");
  await press(page, "Save page");
  await expect(page.getByRole("status")).toContainText("Saved");
  expect((await server.run("pages", "show", SHOP)).stdout).toContain("sixty days");
  await page.goto(page.url().replace("/help", "/help/page"));
  await expect(text).toBeEmpty();
});

test("a new request keeps the focus in the list, and is counted on every page", async ({ page, send }) => {
  await send("lead", { name: "Ada", message: "First" });
  await page.getByRole("link", { name: /Ada/ }).focus();
  await send("lead", { name: "Kit", message: "Second" });
  await expect(page.getByRole("link", { name: /Kit/ })).toBeVisible();
  await expect(page.getByRole("link", { name: /Ada/ })).toBeFocused();
  await open(page, "Privacy");
  await expect(page).toHaveTitle(/^\(2\) Privacy/);
  await send("lead", { name: "Sam", message: "Third" });
  await expect(page).toHaveTitle(/^\(3\) Privacy/);
  await expect(page.locator("[aria-live]").getByText("Inbox: 3 unread.")).toBeAttached();
});

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 390],
]) {
  test(`invited staff answer a lead by mail, and the lead answers by its link: ${colorScheme}, ${width} px`, async ({ page, context, server, smtp, send }, testInfo) => {
    test.slow();
    const look = async (tab, name) => {
      await tab.emulateMedia({ colorScheme });
      await tab.setViewportSize({ width, height: 844 });
      await expectSound(tab);
      await tab.screenshot({ path: testInfo.outputPath(`${name}.png`), fullPage: true });
    };
    const here = (link) => server.url + new URL(link).pathname;
    await page.getByRole("link", { name: "Settings" }).click();
    await look(page, "settings");
    await open(page, "Staff");
    await page.getByLabel("Name").fill("Robin");
    await page.getByLabel("Email").fill("robin@shop.example");
    await look(page, "staff");
    await press(page, "Make invitation link");
    const invitation = await page.locator(".snippet code").textContent();
    await press(page, "Sign out");
    await page.waitForURL(/sign-in/);
    await page.goto(here(invitation));
    await page.getByLabel("Password").fill("Robin's own password");
    await press(page, "Save and continue");
    await expect(page.getByRole("navigation", { name: "Site" }).getByRole("link")).toHaveText(["Inbox", "Conversations"]);

    await send("lead", { name: "Ada", email: "ada@mail.example", message: "Do you sell wholesale?" });
    await page.getByRole("link", { name: /Ada/ }).waitFor();
    await look(page, "list");
    await page.getByRole("link", { name: /Ada/ }).click();
    await page.getByLabel("Reply").pressSequentially("We do: see shop.example/trade\n");
    await expect.poll(() => smtp.mails.length, { timeout: 15_000 }).toBe(1);
    await expect(page.getByText("Not seen yet. It has been mailed.")).toBeVisible();

    const lead = await context.newPage();
    await lead.goto(here(smtp.mails[0].body.match(/http\S+\/thread\/\S+/)[0]));
    await expect(lead.getByRole("link", { name: "shop.example/trade" })).toHaveAttribute("href", "https://shop.example/trade");
    await lead.getByLabel("Your answer").fill("Thank you. From how many?");
    await press(lead, "Send");
    await expect(page.getByRole("log")).toContainText("From how many?");
    await page.getByLabel("Reply").pressSequentially("From twelve.\n");
    await expect(lead.getByRole("log")).toContainText("RobinFrom twelve.");
    await expect(page.getByText("Seen.", { exact: true })).toBeVisible();
    await look(lead, "link");
    await look(page, "thread");
  });
}
