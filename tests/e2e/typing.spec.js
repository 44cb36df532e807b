import { expect, test } from "./support/fixtures.js";
import { gate } from "./support/http.js";

test("typing reaches the box and fires none of the page's shortcuts", async ({ visit, page, chat }) => {
  await visit({ host: "shortcuts" });
  await chat.open();
  await page.keyboard.type("socks/shoes");
  await expect(chat.box).toHaveValue("socks/shoes");
  expect(await page.evaluate(() => fired)).toEqual([]);
  await page.keyboard.press("Escape");
  await page.keyboard.press("s");
  expect(await page.evaluate(() => fired)).toContain("s");
});

test("Enter that accepts an IME candidate sends nothing, and Shift+Enter is a new line", async ({
  visit,
  page,
  chat,
}) => {
  await visit();
  await chat.open();
  await chat.box.fill("襪子");
  await chat.box.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await chat.box.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("2");
  await expect(chat.box).toHaveValue("襪子\n2");
  await chat.box.dispatchEvent("keydown", { key: "Enter", keyCode: 13 });
  await expect(chat.messages).toHaveText([/help/, /襪子\s*2/, "Noted.", /Socks/]);
});

test("the box takes typing before the wasm, and a composition goes on through its arrival", async ({
  visit,
  page,
  chat,
}) => {
  const download = gate();
  await page.route("**/app.wasm", (route) => download.then(() => route.continue()));
  await visit();
  await chat.launcher.click();
  await page.keyboard.type("Early ");
  const browser = await page.context().newCDPSession(page);
  await browser.send("Input.imeSetComposition", { text: "わ", selectionStart: 1, selectionEnd: 1 });
  download.open();
  await expect(chat.log).toBeVisible();
  await browser.send("Input.insertText", { text: "輪" });
  await expect(chat.box).toHaveValue("Early 輪");
});
