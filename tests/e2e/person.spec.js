import { openInbox, press } from "./support/dashboard.js";
import { expect, test } from "./support/fixtures.js";

test("a shopper asks for a person, who replies live and hands back", async ({ webnav, site, model, visit, chat, context }) => {
  await site.set({ contact_email: "help@shop.example", contact_phone: "+1 555 010 0123", contact_hours: "9 to 5" });
  const dashboard = await context.newPage();
  await openInbox(dashboard, webnav, site.url);
  await expect(dashboard.getByText("Nobody is waiting")).toBeVisible();

  await visit();
  await chat.open();
  await chat.choose("Talk to a person");
  await expect(chat.card("Contact the shop").getByRole("link", { name: "Call" })).toHaveAttribute("href", "tel:+15550100123");
  const form = chat.card("Talk to a person");
  await form.getByLabel("Name").fill("Robin");
  await form.getByLabel("Email or phone").fill("robin@mail");
  await form.getByLabel("Your question").fill("My kettle leaks.");
  await chat.button("Ask the shop team").click();
  await expect(form.getByLabel("Email or phone")).toHaveAttribute("aria-invalid", "true");
  await form.getByLabel("Email or phone").fill("Robin@Mail.example ");
  await chat.button("Ask the shop team").click();
  await expect(chat.card("Sent to the shop team")).toContainText("robin@mail.example");

  await expect(dashboard.getByRole("link", { name: /Inbox 1 ?unread/ })).toBeVisible();
  await dashboard.getByRole("link", { name: /Robin.*Waiting.*My kettle leaks/ }).click();
  await dashboard.getByRole("button", { name: "Take over" }).click();
  await expect(chat.log).toContainText("Someone from the shop has joined.");
  await dashboard.getByLabel("Reply").fill("Sorry about that. Which order was it?");
  await dashboard.getByLabel("Reply").press("Enter");
  await expect(chat.messages.last()).toContainText("Which order was it?");

  await chat.say("It was SO-1001.");
  await expect(dashboard.getByRole("log", { name: "Transcript" })).toContainText("It was SO-1001.");
  await dashboard.getByRole("button", { name: "Hand back" }).click();
  await expect(chat.log).toContainText("You are back with the assistant.");
  expect(model.requests).toEqual([]);
  await chat.say("Thanks.");
  expect(JSON.stringify(model.requests)).toContain("Which order was it?");
  await dashboard.close();
});

test("a guest who returns the next day is told of the reply, and nobody else's page asks", async ({ webnav, site, model, visit, chat, page, context }, testInfo) => {
  test.slow();
  const asked = [];
  page.on("request", (request) => request.url().includes("/v1/") && asked.push(new URL(request.url()).pathname));
  await visit();
  await chat.launcher.waitFor();
  expect(asked).toEqual([]);
  await chat.open();
  await chat.choose("Talk to a person");
  await chat.card("Talk to a person").getByLabel("Email or phone").fill("ada@mail.example");
  await chat.button("Ask the shop team").click();
  await expect(chat.log).toContainText("If someone is free");
  await page.evaluate(() => WebnavWidget.close());
  await page.goto("about:blank");

  const dashboard = await context.newPage();
  await openInbox(dashboard, webnav, site.url);
  const inbox = dashboard.url();
  await dashboard.goto(`${webnav.url}/admin/staff/first`);
  await dashboard.getByLabel("Name").fill("Robin");
  await press(dashboard, "Save");
  await expect(dashboard.getByText("Saved.")).toBeVisible();
  await dashboard.goto(inbox);
  await dashboard.getByRole("link", { name: /ada@mail/ }).click();
  await dashboard.getByLabel("Reply").fill("What is your order number?");
  await press(dashboard, "Send");
  await expect(dashboard.getByText("Not seen yet.")).toBeVisible();

  await page.clock.setSystemTime(Date.now() + 24 * 36e5);
  asked.length = 0;
  await visit({}, "/another-page");
  await expect(chat.launcher).toHaveAccessibleDescription("New reply");
  expect(new Set(asked)).toEqual(new Set(["/v1/thread"]));
  await page.screenshot({ path: testInfo.outputPath("launcher.png") });
  await chat.open();
  await expect(chat.messages.last()).toContainText("RobinWhat is your order number?");
  await expect(dashboard.getByText("Seen.", { exact: true })).toBeVisible();
  await chat.say("SO-1001");
  await expect(dashboard.getByRole("log")).toContainText("SO-1001");
  expect(model.requests).toEqual([]);

  await page.evaluate(() => WebnavWidget.reset());
  await expect(dashboard.getByText("Left the chat")).toBeVisible();
  await expect(dashboard.getByText("Taken over")).toBeHidden();
});
