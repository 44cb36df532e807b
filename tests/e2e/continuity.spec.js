import { expect, test } from "./support/fixtures.js";
import { gate } from "./support/http.js";

const ORDER = { tool: "create_order", arguments: { items: [{ sku: "MUG", quantity: 2 }] } };
const BROKEN_CONNECTION = /Failed to load resource: net::ERR_/;

test("transcript, draft and open state survive a link, a reload and a second tab", async ({
  visit,
  chat,
  page,
  newTab,
}) => {
  await visit();
  await chat.open();
  await chat.say("Hello");
  await chat.box.fill("half a thou");
  const isAsLeft = async (chat) => {
    await expect(chat.messages).toHaveText([/How can I help/, /Hello/, "Noted."]);
    await expect(chat.box).toHaveValue("half a thou");
  };
  await page.getByRole("link", { name: "Another page" }).click();
  await isAsLeft(chat);
  await expect(chat.box).not.toBeFocused();
  await page.reload();
  await isAsLeft(chat);
  await isAsLeft(await newTab());

  await chat.button("Close chat").click();
  await page.reload();
  await expect(chat.launcher).toBeVisible();
  await expect(chat.panel).toBeHidden();
});

test("a reply that is on its way completes after a reload and in a second tab", async ({
  visit,
  chat,
  page,
  newTab,
  model,
}) => {
  const rest = gate();
  model.reply("First half, ", rest, "second half.");
  await visit();
  await chat.open();
  await chat.type("Tell me");
  await expect(chat.log).toContainText("First half,");
  await page.reload();
  const tabs = [chat, await newTab()];
  for (const tab of tabs) await expect(tab.log).toContainText("First half,");
  rest.open();
  for (const tab of tabs)
    await expect(tab.messages).toHaveText([/help/, /Tell me/, "First half, second half."]);
});

test("a card confirmed in one tab settles in the other", async ({ visit, chat, newTab, model, merchant }) => {
  model.reply(ORDER);
  await visit();
  await chat.open();
  await chat.say("Two mugs");
  const events = await chat.record("action");
  const other = await newTab();
  await other.button("Confirm").dblclick();
  await expect(chat.card("Order A-1 placed")).toBeVisible();
  await expect(chat.button("Confirm")).toHaveCount(0);
  expect(merchant.callsTo("create_order")).toHaveLength(1);
  expect(await events()).toEqual([["action", { tool: "create_order", orderId: "A-1" }]]);
});

test("a connection that drops mid-reply resumes with nothing lost or doubled", async ({
  visit,
  chat,
  relay,
  model,
  logged,
}) => {
  logged.allow(BROKEN_CONNECTION);
  const [middle, end] = [gate(), gate()];
  model.reply("One ", middle, "two ", end, "three.");
  await visit({ server: relay.url });
  await chat.open();
  await chat.type("Count");
  await expect(chat.log).toContainText("One");
  relay.cut();
  middle.open();
  await expect(chat.log).toContainText("One two");
  relay.cut();
  end.open();
  await expect(chat.messages).toHaveText([/help/, /Count/, "One two three."]);
  expect(model.requests).toHaveLength(1);
});

test("a phone that comes back from another app leaves its dead connection", async ({
  visit,
  chat,
  page,
  relay,
  model,
}) => {
  const rest = gate();
  model.reply("Before ", rest, "and after.");
  let frozen;
  relay.meddle = (request, response, pass) => {
    if (request.url != "/v1/chat" || frozen) return false;
    pass((answer) => (frozen = answer).pipe(response.writeHead(200, answer.headers)));
    return true;
  };
  await visit({ server: relay.url });
  await chat.open();
  await chat.type("Go on");
  await expect(chat.log).toContainText("Before");
  frozen.unpipe();
  rest.open();
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await expect(chat.messages.last()).toHaveText("Before and after.");
});

test("a first message whose answer was lost is resent and counts once", async ({
  visit,
  chat,
  relay,
  model,
  logged,
}) => {
  logged.allow(BROKEN_CONNECTION);
  let lost = 0;
  relay.meddle = (request, response, pass) => {
    if (request.url != "/v1/chat" || lost == 2) return false;
    lost++;
    pass(() => response.destroy());
    return true;
  };
  await visit({ server: relay.url });
  await chat.open();
  await chat.say("Only once");
  await expect(chat.messages).toHaveText([/help/, /Only once/, "Noted."]);
  expect([lost, model.requests.length]).toEqual([2, 1]);
});

test("a message that could not be sent waits for Retry, and outlives the page", async ({
  visit,
  chat,
  page,
  relay,
  logged,
}) => {
  logged.allow(BROKEN_CONNECTION, /Webnav: .* did not answer/);
  const cutOff = (request, response) => request.url == "/v1/chat" && response.destroy();
  await visit({ server: relay.url });
  await chat.open();
  const events = await chat.record("error");
  relay.meddle = cutOff;
  await chat.type("Anyone there?");
  await expect(chat.alert).toContainText("can’t be reached");
  expect(await events()).toMatchObject([["error", { code: "UNREACHABLE" }]]);
  relay.meddle = undefined;
  await chat.button("Retry").click();
  await expect(chat.messages).toHaveText([/help/, /Anyone there/, "Noted."]);

  relay.meddle = cutOff;
  await chat.type("Still there?");
  await expect(chat.log).toContainText("Still there?");
  await page.goto("about:blank");
  relay.meddle = undefined;
  await visit({ server: relay.url });
  await expect(chat.messages).toHaveText([/help/, /Anyone there/, "Noted.", /Still there/, "Noted."]);
});

test("Cancel takes back a Confirm that could not be sent", async ({ visit, chat, relay, merchant, logged }) => {
  logged.allow(BROKEN_CONNECTION, /Webnav: .* did not answer/);
  await visit({ server: relay.url });
  await chat.open();
  await chat.choose("Browse products");
  for (const name of ["Add to basket: Mug", /View basket/, "Review order"]) await chat.button(name).click();
  await expect(chat.button("Confirm")).toBeVisible();
  await chat.idle();
  relay.meddle = (request, response) => response.destroy();
  await chat.button("Confirm").click();
  await expect(chat.alert).toContainText("can’t be reached");
  relay.meddle = undefined;
  await chat.button("Cancel").click();
  await expect(chat.card("Place an order")).toContainText("Cancelled");
  expect(merchant.callsTo("create_order")).toEqual([]);
});

test("a message sent while another tab's turn runs follows it", async ({
  visit,
  chat,
  newTab,
  model,
  page,
  logged,
}) => {
  logged.allow(/status of 409/);
  const rest = gate();
  // This tab does not hear of the other's turn, so the server has to turn it away.
  await page.addInitScript(() => (BroadcastChannel.prototype.addEventListener = () => {}));
  await visit();
  await chat.open();
  await chat.say("First");
  const other = await newTab();
  model.reply("Slow ", rest, "reply.");
  await other.type("Second");
  await expect(other.log).toContainText("Slow");
  await chat.type("Third");
  await expect(chat.log).toContainText("Slow");
  rest.open();
  await expect(chat.messages).toHaveText([
    /help/,
    /First/,
    "Noted.",
    /Second/,
    "Slow reply.",
    /Third/,
    "Noted.",
  ]);
});

test("Stop ends a reply and Retry asks again", async ({ visit, chat, model }) => {
  model.reply("A long sto", gate());
  model.reply("The short one.");
  await visit();
  await chat.open();
  await chat.type("A story");
  await expect(chat.log).toContainText("A long sto");
  await chat.button("Stop").click();
  await chat.button("Retry").click();
  await expect(chat.messages.last()).toHaveText("The short one.");
  await expect(chat.button("Stop")).toBeHidden();
});

test("starting over clears every tab", async ({ visit, chat, newTab }) => {
  await visit();
  await chat.open();
  await chat.say("Old");
  const other = await newTab();
  await expect(other.log).toContainText("Old");
  await chat.more("Start over");
  await chat.say("New");
  for (const tab of [chat, other]) await expect(tab.messages).toHaveText([/help/, /New/, "Noted."]);
});

test("a deleted conversation is gone from the server", async ({ visit, chat, page, logged }) => {
  logged.allow(/status of 404/);
  await visit();
  await chat.open();
  await chat.say("Forget me");
  const record = await page.evaluate(() => localStorage["webnav:guest"]);
  await chat.more("Delete conversation");
  await expect(chat.widget.getByRole("status")).toContainText("was deleted");
  await page.evaluate((record) => (localStorage["webnav:guest"] = record), record);
  await page.reload();
  await chat.say("Fresh");
  await expect(chat.messages).toHaveText([/help/, /Fresh/, "Noted."]);
});

test("a message that is too long goes back to the text box", async ({ visit, chat, logged }) => {
  logged.allow(/status of 413/, /Webnav: a message may have 4000/);
  await visit();
  await chat.open();
  await chat.type("x".repeat(4001));
  await expect(chat.alert).toContainText("too long");
  await expect(chat.box).toHaveValue("x".repeat(4001));
  await chat.say("Shorter");
  await expect(chat.alert).toBeHidden();
});

test("a long conversation is restored whole, with its end in view", async ({ visit, chat, page }) => {
  await visit();
  await page.evaluate(() =>
    [...Array(40).keys()].forEach((number) => WebnavWidget.send(`Question ${number}.`)),
  );
  await expect(chat.log.locator(".entries > *")).toHaveCount(80, { timeout: 60_000 });
  await page.reload();
  await expect(chat.log.locator(".entries > *")).toHaveCount(80);
  await expect(chat.log.locator(".entries > *").first()).toContainText("Question 0.");
  await expect(chat.log.getByText("Question 39.")).toBeInViewport();
});
