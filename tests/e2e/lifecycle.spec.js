import { expect, test } from "./support/fixtures.js";
import { gate } from "./support/http.js";

test("destroy frees the wasm's memory, even if the page keeps the API", async ({ visit, page, chat, model }) => {
  await page.addInitScript(() => {
    const { instantiate } = WebAssembly;
    WebAssembly.instantiate = async (...given) => {
      const instance = await instantiate(...given);
      const memory = Object.values(instance.exports).find((value) => value instanceof WebAssembly.Memory);
      window.memory = new WeakRef(memory);
      return instance;
    };
  });
  const isHeld = async () => {
    await page.requestGC();
    return page.evaluate(() => !!memory.deref());
  };
  await visit();
  await chat.open();
  await chat.choose("Book a fitting");
  model.reply("Still streaming", gate());
  await chat.type("Hello");
  await expect(chat.log).toContainText("Still streaming");
  expect(await isHeld()).toBe(true);

  await page.evaluate(() => (window.kept = WebnavWidget).destroy());
  await expect.poll(isHeld).toBe(false);
});

test("a crash on a phone gives the page its scrolling back", async ({ visit, page, chat, logged }) => {
  logged.allow(/broken by the page/);
  await page.setViewportSize({ width: 390, height: 800 });
  await visit({ host: "long" });
  await chat.open();
  await expect(page.locator("html")).toHaveCSS("overflow", "hidden");
  await page.evaluate(() => {
    document.createTextNode = () => {
      delete document.createTextNode;
      throw new Error("broken by the page");
    };
  });
  await chat.type("Hello");
  await expect(chat.alert).toContainText("Chat is not available");
  await expect(page.locator("html")).toHaveCSS("overflow", "visible");
});

test("an undefined token leaves the shopper signed in", async ({ visit, chat }) => {
  await visit();
  await chat.signIn("good", "ann");
  await chat.open();
  await chat.say("Mine");
  await chat.signIn(undefined);
  await chat.choose("My balance");
  await expect(chat.messages).toHaveText([/help/, /Mine/, "Noted.", /Your balance is 40/]);
});

test("the browser's id outlasts its conversations, but not an idle day", async ({ visit, page, chat }) => {
  const idSentWith = async (text) => {
    const posted = page.waitForRequest((request) => !!request.postData()?.includes(text));
    await chat.say(text);
    return (await posted).postDataJSON().browser;
  };
  await visit();
  await chat.open();
  const id = await idSentWith("First");
  expect(id).toMatch(/^[0-9a-f]{32}$/);
  await chat.more("Start over");
  await page.reload();
  expect(await idSentWith("Second")).toBe(id);
  await page.clock.setSystemTime(Date.now() + 25 * 3600_000);
  expect(await idSentWith("Third")).not.toBe(id);
});
