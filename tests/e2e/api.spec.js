import { expect, test } from "./support/fixtures.js";
import { gate } from "./support/http.js";

test("the page hears of opening, messages and closing, but not of history", async ({ visit, page, chat }) => {
  await visit();
  let events = await chat.record("ready", "open", "close", "message");
  await page.evaluate(() => WebnavWidget.send("Hello"));
  await expect(chat.messages.last()).toHaveText("Noted.");
  await chat.idle();
  await page.evaluate(() => WebnavWidget.close());
  const [hello, noted] = [
    { speaker: "shopper", text: "Hello" },
    { speaker: "assistant", text: "Noted." },
  ];
  expect(await events()).toEqual([["ready"], ["open"], ["message", hello], ["message", noted], ["close"]]);

  await page.reload();
  events = await chat.record("message");
  await chat.open();
  await expect(chat.messages).toHaveCount(3);
  expect(await events()).toEqual([]);
  await page.evaluate(() => WebnavWidget.reset());
  await expect(chat.messages).toHaveCount(1);
});

test("captureLead resolves when the server has the lead, and rejects with the reason", async ({
  visit,
  page,
  chat,
  logged,
}) => {
  logged.allow(/status of 400/, /^Webnav: /);
  await visit();
  const posted = page.waitForRequest("**/v1/lead");
  await page.evaluate(() =>
    WebnavWidget.captureLead({ name: "Ann", email: "ann@example.com", message: "Call me" }),
  );
  expect(JSON.parse((await posted).postData())).toMatchObject({
    name: "Ann",
    email: "ann@example.com",
    message: "Call me",
  });
  await expect(chat.panel).toBeHidden();
  await expect(page.evaluate(() => WebnavWidget.captureLead({}))).rejects.toThrow(/mail/);
});

test("a reply that arrives while the panel is closed marks the launcher", async ({ visit, chat, model }) => {
  const reply = gate();
  model.reply(reply, "Later.");
  await visit();
  await chat.open();
  await chat.type("Hello");
  await chat.button("Close chat").click();
  await expect(chat.launcher).not.toHaveAttribute("data-unread");
  reply.open();
  await expect(chat.launcher).toHaveAttribute("data-unread");
  await chat.open();
  await expect(chat.launcher).not.toHaveAttribute("data-unread");
});

test("suggestions fold into one row once the conversation begins, and unfold on request", async ({
  visit,
  chat,
}) => {
  const last = chat.widget.locator("[part=menu] button").last();
  await visit();
  await chat.open();
  await expect(last).toBeInViewport();
  await chat.say("Hello");
  await expect(last).not.toBeInViewport();
  await chat.button("All suggestions").click();
  await expect(last).toBeInViewport();
});

test("an inline widget fills its target and cannot be closed", async ({ visit, page, chat }) => {
  await visit({ data: { mode: "inline", target: "#slot" } });
  await page.locator("#slot").evaluate((slot) => (slot.style.cssText = "width: 500px; height: 450px"));
  await chat.say("Hello");
  await page.keyboard.press("Escape");
  expect(await chat.panel.boundingBox()).toEqual(await page.locator("#slot").boundingBox());
  await expect(chat.button(/^(Open|Close) chat$/)).toHaveCount(0);
});

test("a full-screen widget covers the page and keeps the focus", async ({ visit, page, chat }) => {
  await visit({ data: { mode: "fullscreen" } });
  await chat.open();
  await expect.poll(() => chat.panel.boundingBox()).toEqual({ x: 0, y: 0, ...page.viewportSize() });
  await page.locator("#own").focus();
  await expect(chat.box).toBeFocused();
});

test("the site's brand is shown, and the page can restyle it", async ({ visit, page, chat, site }) => {
  const strings = { en: { "widget.placeholder": "Ask Mo" } };
  await site.set({
    name: "Mo's",
    logo: "/logo.svg",
    greeting: "Welcome in.",
    starters: ["Opening hours?"],
    theme: "dark",
    strings,
  });
  await visit();
  await page.addStyleTag({
    content: "webnav-widget { --webnav-accent: #010203 } webnav-widget::part(title) { font-size: 21px }",
  });
  await expect(chat.launcher).toHaveCSS("background-color", "rgb(1, 2, 3)");
  await chat.open();
  await expect(chat.panel).toHaveAccessibleName("Mo's");
  await expect(chat.panel).toContainText(/AI assistant.*Welcome in\./);
  await expect(chat.panel).toHaveCSS("color-scheme", "dark");
  await expect(chat.widget.locator("[part=title]")).toHaveCSS("font-size", "21px");
  await expect(chat.widget.locator("[part=logo]")).toHaveAttribute("src", `${site.url}/logo.svg`);
  await expect(chat.box).toHaveAttribute("placeholder", "Ask Mo");
  await chat.choose("Opening hours?");
  await expect(chat.messages).toHaveText([/Welcome/, /Opening hours/, "Noted."]);
});

test("the automatic theme follows the system", async ({ visit, page, chat }) => {
  await visit();
  await chat.open();
  await expect(chat.panel).toHaveCSS("background-color", "rgb(255, 255, 255)");
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(chat.panel).toHaveCSS("color-scheme", "dark");
});

test.describe("in a German browser", () => {
  test.use({ locale: "de-AT" });

  test("the language is data-lang's, then the page's, then the browser's", async ({ visit, page, chat }) => {
    const cases = [
      ["zh-TW", "en", "開啟對話", "傳送"],
      ["zht", "en", "開啟對話", "傳送"],
      ["zh-CN", "en", "打开对话", "发送"],
      ["", "ja", "チャットを開く", "送信"],
      ["", "", "Chat öffnen", "Senden"],
      ["kok", "sv", "Chat öffnen", "Senden"],
    ];
    for (const [lang, pageLang, open, send] of cases) {
      await visit({ data: { lang }, pageLang });
      await chat.button(open).click();
      await expect(chat.button(send)).toBeVisible();
      await page.keyboard.press("Escape");
    }
  });
});

test("Arabic is mirrored, and each message has its own direction", async ({ visit, chat, model }) => {
  model.reply("إليك الخطوات:\n\n1. اختر المنتج SKU-123-AB\n2. ادفع");
  await visit({ data: { lang: "ar" } });
  await chat.open();
  await chat.say("Steps, please");
  const [question, answer] = [1, 2].map((index) => chat.messages.nth(index).locator("[part=bubble]"));
  await expect(question).toHaveCSS("direction", "ltr");
  await expect(answer.getByRole("list")).toHaveCSS("direction", "rtl");
  expect((await question.boundingBox()).x).toBeLessThan((await answer.boundingBox()).x);
  expect((await chat.button("إرسال").boundingBox()).x).toBeLessThan((await chat.box.boundingBox()).x);
});

test("the demo's gallery shows a pasted result and says what was dropped", async ({ demo, page, chat }) => {
  await page.goto(`${demo.shop}/gallery`);
  const display = { title: "Pasted", buttons: [{ label: "Bad", url: "ftp://shop.example" }] };
  await page.getByLabel("Tool result").fill(JSON.stringify({ ok: true, display }));
  await page.getByRole("button", { name: "Show the card" }).click();
  await expect(chat.log.getByRole("heading")).toHaveText(["Pasted"]);
  await expect(page.locator("#notes")).toContainText("buttons");
});
