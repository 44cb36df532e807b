import { expect, test } from "./support/fixtures.js";
import { gate } from "./support/http.js";

test("until something is clicked there is one request, no cookie and no storage", async ({
  visit,
  page,
  chat,
  site,
  webnav,
}) => {
  const requests = [];
  page.on("request", (request) => request.url().startsWith(webnav.url) && requests.push(request));
  await site.set({ logo: "/logo.svg", accent: "#aa0000", contact_url: "mailto:help@shop.example" });
  await visit({ query: `?site=${site.url}`, data: { "user-token": "good", "user-id": "ann" } });
  await expect(chat.launcher).toHaveCSS("background-color", "rgb(170, 0, 0)");
  await page.waitForLoadState("networkidle");
  expect(requests).toHaveLength(1);
  expect((await requests[0].sizes()).responseBodySize).toBeLessThanOrEqual(5600);
  expect(await chat.stored()).toBe('[{},{},""]');
  await expect(page.locator("img")).toHaveCount(0);
});

test("a page's resets do not change the widget, and its styles do not leak", async ({
  visit,
  page,
  chat,
  show,
}) => {
  const look = async (host) => {
    await visit({ host });
    await page.evaluate(() => WebnavWidget.open());
    await expect(chat.card("Parcel")).toBeVisible();
    return chat.widget.locator(".root *").evaluateAll((all) =>
      all.map((element) => {
        const { color, font, backgroundColor, letterSpacing, textTransform, direction } =
          getComputedStyle(element);
        const { x, y, width, height } = element.getBoundingClientRect();
        return [
          element.className,
          x,
          y,
          width,
          height,
          color,
          font,
          backgroundColor,
          letterSpacing,
          textTransform,
          direction,
        ].join();
      }),
    );
  };
  await page.emulateMedia({ reducedMotion: "reduce" });
  await visit();
  await chat.open();
  await show({
    title: "Parcel",
    fields: [{ label: "Carrier", value: "Post" }],
    items: [{ title: "Packed" }],
  });
  expect(await look("hostile-styles")).toEqual(await look("plain"));
  await visit({ host: "hostile-styles" });
  await expect(chat.log).toBeVisible();
  await expect(page.locator("body > .card")).toHaveCSS("border-top-width", "0px");
  expect(
    await page.evaluate(() => [document.styleSheets.length, document.adoptedStyleSheets.length]),
  ).toEqual([1, 0]);
});

test("old scripts and a surrounding form do not get in the way", async ({ visit, chat }) => {
  await visit({ host: "old-scripts", data: { mode: "inline", target: "#slot" } });
  await chat.box.fill("Hello");
  await chat.button("Send").click();
  await expect(chat.messages.last()).toHaveText("Noted.");
});

test.describe("on a 390 px phone", () => {
  test.use({ viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true });

  test("the panel covers the page, stays above the keyboard and gives the page back as it was", async ({
    visit,
    page,
    chat,
  }) => {
    await visit({ host: "long" });
    await page.emulateMedia({ reducedMotion: "reduce" });
    const browser = await page.context().newCDPSession(page);
    await browser.send("Emulation.setSafeAreaInsetsOverride", { insets: { top: 40, bottom: 30 } });
    await page.evaluate(() => scrollTo(0, 900));
    await chat.open();
    expect(await chat.panel.boundingBox()).toEqual({ x: 0, y: 0, width: 390, height: 800 });
    await expect(chat.panel).toHaveCSS("padding", "40px 0px 30px");
    await expect(chat.box).toHaveCSS("font-size", "16px");

    // A keyboard as iOS raises it: the visual viewport shrinks and the page is scrolled.
    await page.evaluate(() => {
      Object.defineProperties(visualViewport, { height: { value: 450 }, offsetTop: { value: 100 } });
      visualViewport.dispatchEvent(new Event("resize"));
      scrollTo(0, 1200);
    });
    expect(await chat.panel.boundingBox()).toEqual({ x: 0, y: 100, width: 390, height: 450 });
    const box = await chat.box.boundingBox();
    expect(box.y + box.height).toBeLessThan(550);

    await chat.button("Close chat").tap();
    await expect(page.locator("html")).toHaveCSS("overflow", "visible");
    expect(await page.evaluate(() => scrollY)).toBe(900);
  });
});

test("side, offsets and z-index can be set", async ({ visit, chat }) => {
  await visit({ data: { position: "left", "offset-x": 0, "offset-y": 100, "z-index": 5 } });
  expect(await chat.launcher.boundingBox()).toEqual({ x: 0, y: 720 - 100 - 56, width: 56, height: 56 });
  await expect(chat.launcher).toHaveCSS("z-index", "5");
});

test("the merchant's own button can stand in for the launcher", async ({ visit, page, chat }) => {
  await visit({ data: { launcher: "hidden" } });
  await page.evaluate(() => document.querySelector("#own").addEventListener("click", WebnavWidget.toggle));
  await expect(chat.launcher).toBeHidden();
  await page.getByRole("button", { name: "Ask us" }).click();
  await expect(chat.box).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("button", { name: "Ask us" })).toBeFocused();
});

test("the widget stays, once, through Turbo's visits and a swapped body", async ({ visit, page, chat }) => {
  const isThereOnce = async () => {
    await expect(chat.widget).toHaveCount(1);
    await expect(chat.log).toContainText("Before the swap");
    await expect(chat.panel).toBeVisible();
  };
  await visit({ host: "turbo" });
  await chat.open();
  await chat.say("Before the swap");
  for (const move of [
    () => page.getByRole("link", { name: "Next" }).click(),
    () => page.evaluate(() => history.back()),
  ]) {
    await page.evaluate(
      () => void (window.loaded = new Promise((done) => addEventListener("turbo:load", () => done()))),
    );
    await move();
    await page.evaluate(() => loaded);
    await isThereOnce();
  }
  await page.evaluate(() => document.body.replaceWith(document.createElement("body")));
  await isThereOnce();
  await page.evaluate(() => document.body.replaceChildren());
  await isThereOnce();
  await chat.say("After the swap");
});

test("data-exclude follows the route", async ({ visit, page, chat }) => {
  await visit({ data: { exclude: "/checkout/*, /cart, /結帳" } }, "/cart");
  await expect(chat.widget).toHaveCount(0);
  const routes = {
    "/": 1,
    "/checkout/pay": 0,
    "/cartoons": 1,
    "/cart/": 0,
    "/checkouts": 1,
    "/結帳": 0,
    "/a": 1,
    "/checkout": 0,
  };
  for (const [path, count] of Object.entries(routes)) {
    await page.evaluate((path) => history.pushState(null, "", path), path);
    await expect(chat.widget, path).toHaveCount(count);
  }
});

test("a tag that is included twice gives one widget", async ({ visit, chat }) => {
  await visit({ host: "twice" });
  await chat.open();
  await chat.say("Hello");
  await expect(chat.widget).toHaveCount(1);
});

test("a tag that runs again keeps the shopper, unless its token is empty", async ({
  visit,
  page,
  chat,
  webnav,
}) => {
  const runTag = (data) =>
    page.evaluate(
      ([src, data]) =>
        new Promise((onload) => {
          const tag = Object.assign(document.createElement("script"), { src, onload });
          Object.assign(tag.dataset, data);
          document.body.append(tag);
        }),
      [`${webnav.url}/widget.js`, data],
    );
  await visit();
  await chat.signIn("good", "ann");
  await chat.open();
  await runTag({});
  await chat.choose("My balance");
  await expect(chat.card("Your balance is 40")).toBeVisible();
  await runTag({ userToken: "" });
  await expect(chat.messages).toHaveCount(1);
});

test("destroy leaves no listener or connection, and the widget can come back", async ({
  visit,
  page,
  chat,
  webnav,
  model,
}) => {
  const browser = await page.context().newCDPSession(page);
  const listeners = () =>
    Promise.all(
      ["window", "document", "visualViewport", "navigation"].map(async (expression) => {
        const { objectId } = (await browser.send("Runtime.evaluate", { expression })).result;
        return (await browser.send("DOMDebugger.getEventListeners", { objectId })).listeners.map(
          ({ type }) => type,
        );
      }),
    );
  await visit();
  await page.evaluate(() => WebnavWidget.destroy());
  // Playwright adds listeners of its own when it first looks at a page.
  await page.getByRole("heading").evaluate(() => {});
  const before = await listeners();
  const rest = gate();
  model.reply("Still ", rest, "here.");

  await page.addScriptTag({ url: `${webnav.url}/widget.js` });
  await chat.open();
  await chat.record("message");
  await chat.type("Hello");
  await expect(chat.log).toContainText("Still");
  const hungUp = page.waitForEvent("requestfailed");
  await page.evaluate(() => WebnavWidget.destroy());
  await hungUp;
  await expect(chat.widget).toHaveCount(0);
  expect(await listeners()).toEqual(before);

  await page.addScriptTag({ url: `${webnav.url}/widget.js` });
  rest.open();
  await expect(chat.messages.last()).toHaveText("Still here.");
});

test("calls made before the wasm loads, under a tag manager, are kept in order", async ({
  visit,
  chat,
  model,
}) => {
  await visit({ host: "tag-manager" }, "/mugs?session=secret#top");
  await expect(chat.messages).toHaveText([/help/, /one/, "Noted.", /two/, "Noted.", /three/, "Noted."]);
  const told = JSON.stringify(model.requests[0]);
  expect(told).toMatch(/\/mugs.*MUG|MUG.*\/mugs/);
  expect(told).not.toContain("session=secret");
});

test("it works without persistence where the localStorage getter throws", async ({ visit, page, chat }) => {
  await page.addInitScript(() =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("denied", "SecurityError");
      },
    }),
  );
  await visit();
  await chat.open();
  await chat.say("One");
  await chat.signIn("good", "ann");
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await chat.say("Two");
  await expect(chat.messages).toHaveCount(5);
});
