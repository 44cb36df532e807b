import { Chat } from "./support/chat.js";
import { expect, test } from "./support/fixtures.js";

const GREETING = /How can I help/;
const TWO_HOURS = 2 * 3600_000;

test.beforeEach(async ({ visit, chat }) => {
  await visit();
  await chat.open();
});

test("a guest who signs in keeps the conversation, and the token is never stored", async ({
  chat,
  page,
  merchant,
}) => {
  await chat.say("As a guest");
  await chat.signIn("good-secret", "ann@example.com");
  await chat.choose("My balance");
  await expect(chat.messages).toHaveText([GREETING, /As a guest/, "Noted.", /Your balance is 40/]);
  expect(merchant.callsTo("my_balance")).toMatchObject([{ token: "good-secret" }]);
  expect(await chat.stored()).not.toMatch(/good-secret|ann@/);

  await page.reload();
  await expect(chat.messages).toHaveText([GREETING]);
  await chat.signIn("good-refreshed", "ann@example.com");
  await expect(chat.log).toContainText("As a guest");
});

test("signing in and out with the panel closed ends a guest's conversation", async ({ chat, page }) => {
  await chat.say("My address");
  await chat.button("Close chat").click();
  await page.reload();
  await chat.signIn("good", "ann");
  await expect.poll(() => chat.stored()).not.toContain("webnav:guest");
  await page.reload();
  await chat.signIn(null);
  await chat.open();
  await expect(chat.messages).toHaveText([GREETING]);
  expect(await chat.stored()).not.toContain("conversation");
});

test("a token that arrives after the first words does not lose the stored conversation", async ({
  chat,
  page,
}) => {
  await chat.signIn("good", "ann");
  await chat.say("Private");
  await page.reload();
  await chat.say("Too early");
  await expect(chat.log).not.toContainText("Private");
  await chat.signIn("good", "ann");
  await expect(chat.log).toContainText("Private");
});

for (const [what, token, userId] of [
  ["signing out", null],
  ["another userId", "good-bob", "bob"],
]) {
  test(`${what} clears every tab and starts anew`, async ({ chat, newTab, page, merchant }) => {
    await chat.signIn("good-ann", "ann");
    await chat.say("Private");
    const other = await newTab();
    await other.signIn("good-ann", "ann");
    await expect(other.log).toContainText("Private");
    await other.box.fill("A private draft");
    await expect(chat.box).toHaveValue("A private draft");

    await chat.signIn(token, userId);
    for (const tab of [chat, other]) {
      await expect(tab.messages).toHaveText([GREETING]);
      await expect(tab.box).toHaveValue("");
    }
    await other.choose("My balance");
    await expect(other.card("Please sign in")).toBeVisible();
    expect(merchant.callsTo("my_balance")[0].token).toBeUndefined();
    // With both tabs open, each would carry on from the login card, and one would be told to wait its turn.
    await other.page.close();
    await page.reload();
    await chat.signIn("good-ann", "ann");
    await chat.say("Again");
    await expect(chat.log).not.toContainText("Private");
  });
}

test("signing out on a page whose widget was never opened forgets the conversation", async ({
  chat,
  page,
}) => {
  await chat.signIn("good", "ann");
  await chat.say("Private");
  await chat.button("Close chat").click();
  await page.reload();
  await chat.signIn(undefined);
  expect(await chat.stored()).toContain("conversation");
  await chat.signIn(null);
  expect(await chat.stored()).not.toContain("conversation");
});

test("without a userId another token starts anew in that tab only, and the console says so once", async ({
  chat,
  newTab,
  logged,
}) => {
  logged.allow(/setUserToken\(token, \{ userId \}\)/);
  await chat.signIn("good-1");
  await chat.say("Mine");
  const other = await newTab();
  await other.signIn("good-1");
  await expect(other.log).toContainText("Mine");
  await other.signIn("good-2");
  await other.signIn("good-3");
  await other.say("Theirs");
  await expect(other.messages).toHaveText([GREETING, /Theirs/, "Noted."]);
  await expect(chat.messages).toHaveText([GREETING, /Mine/, "Noted."]);
  expect(logged.lines).toHaveLength(1);
});

test("a guest's conversation is forgotten after an idle hour, and a shopper's is not", async ({
  chat,
  page,
}) => {
  const comeBackAfter = async (milliseconds) => {
    await page.clock.setSystemTime(Date.now() + milliseconds);
    await page.reload();
    await chat.open();
  };
  await chat.say("As a guest");
  await comeBackAfter(TWO_HOURS);
  await chat.signIn("good", "ann");
  await chat.say("As Ann");
  await expect(chat.log).not.toContainText("As a guest");
  await comeBackAfter(2 * TWO_HOURS);
  await chat.signIn("good", "ann");
  await expect(chat.log).toContainText("As Ann");
});

test("a read that met the login card runs again, once, when the page refreshes the token", async ({
  chat,
  merchant,
}) => {
  await chat.signIn("expired", "ann");
  const events = await chat.record("auth-required");
  await chat.choose("My balance");
  await expect(chat.card("Please sign in")).toBeVisible();
  await chat.idle();
  await chat.signIn("good", "ann");
  await expect(chat.card("Your balance is 40")).toBeVisible();
  await chat.signIn("good-again", "ann");
  await chat.say("Thanks");
  expect(merchant.callsTo("my_balance").map((call) => call.token)).toEqual(["expired", "good"]);
  expect(await events()).toEqual([["auth-required"]]);
});

test("it also runs again after a trip to the login page", async ({ chat, visit }) => {
  await chat.choose("My balance");
  await expect(chat.card("Please sign in")).toBeVisible();
  await visit({ data: { "user-token": "good", "user-id": "ann" } });
  await expect(chat.card("Your balance is 40")).toBeVisible();
});

test("on a phone the login tab is not covered, and the tab with the card takes its token", async ({
  chat,
  page,
  context,
}) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await chat.choose("My balance");
  const opened = context.waitForEvent("page");
  await chat.log.getByRole("link", { name: "Sign in" }).click();
  const login = new Chat(await opened);
  await expect(login.launcher).toBeVisible();
  await login.signIn("good", "ann");
  await expect(chat.card("Your balance is 40")).toBeVisible();
});

test("a tab without a login card takes no token from another", async ({ chat, newTab, merchant }) => {
  await chat.say("Shared");
  const other = await newTab();
  await expect(other.log).toContainText("Shared");
  await other.signIn("good", "ann");
  await expect(chat.messages).toHaveText([GREETING]);
  await chat.choose("My balance");
  await expect(chat.card("Please sign in")).toBeVisible();
  expect(merchant.callsTo("my_balance")[0].token).toBeUndefined();
});
