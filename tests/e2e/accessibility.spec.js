import axe from "axe-core";
import { expect, test } from "./support/fixtures.js";
import { gate } from "./support/http.js";

async function expectAccessible(page, state) {
  await page.evaluate(`if (!window.axe) { ${axe.source} }`);
  const options = { rules: { "target-size": { enabled: true } }, resultTypes: ["violations"] };
  const { violations } = await page.evaluate((options) => window.axe.run("webnav-widget", options), options);
  expect(
    violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
    state,
  ).toEqual([]);
}

for (const [colorScheme, width] of [
  ["light", 1000],
  ["dark", 390],
]) {
  test(`axe finds nothing in any state: ${colorScheme}, ${width} px`, async ({
    visit,
    page,
    chat,
    show,
    model,
    site,
    logged,
  }) => {
    logged.allow(/Failed to load resource/, /did not answer/);
    const check = (state) => expectAccessible(page, state);
    await page.setViewportSize({ width, height: 1600 });
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await site.set({ contact_url: "mailto:help@shop.example", logo: "/logo.svg" });
    await visit();
    await page.addStyleTag({ content: ":root { --webnav-height: 1500px }" });
    await check("closed");
    await page.route("**/v1/site*", (route) => route.abort());
    await chat.launcher.click();
    await expect(chat.alert).toBeVisible();
    await check("failed to load");
    await page.unrouteAll();

    model.reply(
      "# Sizes\n\n- [Guide](https://other.example) `M`\n\n> Quote\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\nMore",
      gate(),
    );
    await chat.type("Sizes?");
    await expect(chat.log).toContainText("More");
    await chat.widget.getByLabel("More options").click();
    await check("streaming, with the menu open");
    await chat.button("Stop").click();
    await show({
      title: "Everything",
      subtitle: "At once",
      fields: [{ label: "Carrier", value: "Post" }],
      items: [{ title: "Packed", time: "Monday" }],
      products: ["Mug", "Lamp", "Rug"].map((name) => ({
        name,
        price: 3,
        image: "/a.svg",
        url: "/p",
        specs: ["Blue"],
      })),
      options: [{ label: "Card", value: 1, hint: "Quick" }],
      buttons: [
        { label: "Pay", url: "https://pay.example" },
        { label: "Later", url: "/", style: "secondary" },
      ],
    });
    await show(undefined, { ok: false, error_code: "SOLD_OUT", message: "None left." });
    await chat.choose("My balance");
    await expect(chat.card("Please sign in")).toBeVisible();
    await check("cards");

    await chat.choose("Browse products");
    await chat.button("Add to basket: Socks").click();
    await chat.button(/View basket/).click();
    await chat.choose("Book a fitting");
    await chat.card("Book a fitting").getByLabel("Guests").press("Enter");
    await expect(chat.lastCard).toContainText("Fill this in.");
    await check("a basket and a refused form");
    await chat.button("Review order").click();
    await chat.button("Cancel").click();
    await chat.button(/View basket/).click();
    await chat.button("Review order").click();
    await expect(chat.button("Confirm")).toBeVisible();
    await check("a confirmation and a cancelled one");
    await chat.button("Confirm").click();
    await expect(chat.card("Order A-1 placed")).toBeVisible();
    await page.route("**/v1/chat", (route) => route.abort());
    await chat.type("Offline");
    await expect(chat.alert).toBeVisible();
    await check("an order, and no connection");
  });
}

test("text stays readable on and in any accent", async ({ visit, page, chat, model }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await visit();
  await chat.open();
  model.reply("[A link](/)");
  await chat.say("Hello");
  await chat.choose("Browse products");
  await expect(chat.button("Add to basket: Mug")).toBeVisible();
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    for (const accent of ["#ffffff", "#000000", "#ffe600", "#ff0000", "#0000ff", "#00c853", "#767676"]) {
      await page.evaluate((accent) => document.body.style.setProperty("--webnav-accent", accent), accent);
      await expectAccessible(page, `${accent} in ${colorScheme}`);
    }
  }
});

test("the whole purchase works by keyboard alone", async ({ demo, page, chat }) => {
  const { keyboard } = page;
  async function reach(target, key = "Tab") {
    await expect(target).toBeVisible();
    for (let presses = 0; !(await target.evaluate((element) => element.matches(":focus"))); presses++) {
      expect(presses, "presses to reach it").toBeLessThan(80);
      await keyboard.press(key);
    }
  }
  async function press(name, key) {
    await reach(chat.button(name).last(), key);
    await keyboard.press("Enter");
  }
  await page.goto(`${demo.shop}/login`);
  await keyboard.type("Kim\n");
  await expect(page.locator("#my-orders")).toContainText("Signed in as Kim");
  await press("Open chat", "Shift+Tab");
  await expect(chat.box).toBeFocused();
  await press("Shop by category", "Shift+Tab");
  await reach(chat.log.getByRole("radio").first());
  await keyboard.press("ArrowDown");
  await expect(chat.log.getByRole("radio").nth(1)).toBeChecked();
  await press("Browse products");

  await reach(chat.log.getByRole("list", { name: "Products" }));
  await keyboard.press("ArrowRight");
  await expect(chat.button("Previous products")).toHaveAttribute("aria-disabled", "false");
  await press("Add to basket: Merino Beanie");
  await expect(chat.button("Add to basket: Merino Beanie")).toBeInViewport();
  await press(/View basket \(1\)/);
  await press("One more: Merino Beanie");
  await expect(chat.button(/View basket \(2\)/)).toBeVisible();
  await expect(chat.button("One more: Merino Beanie")).toBeFocused();
  await press("Review order");
  await expect(chat.messages.last()).toContainText("Nothing is sent until you confirm.");
  await expect(chat.messages.last()).toBeFocused();
  await press("Confirm");
  await expect(chat.card(/Order .* placed/)).toBeVisible();
  await keyboard.press("Tab");
  await expect(chat.log.getByRole("link", { name: "Pay now" })).toBeFocused();
  await keyboard.press("Escape");
  await expect(chat.launcher).toBeFocused();
});

test("a reply is announced once, when it is complete", async ({ visit, page, chat, model }) => {
  const rest = gate();
  model.reply("Half ", rest, "and **whole**.");
  await visit();
  await chat.open();
  await chat.widget.getByRole("status").evaluate((region) => {
    window.announced = [];
    const hear = (changes) =>
      changes.forEach(({ addedNodes }) => addedNodes.forEach((line) => announced.push(line.textContent)));
    new MutationObserver(hear).observe(region, { childList: true });
  });
  await chat.type("Hello");
  await expect(chat.log).toContainText("Half");
  await expect(chat.log).toHaveAttribute("aria-live", "off");
  rest.open();
  await chat.idle();
  expect(await page.evaluate(() => announced)).toEqual(["Half and whole."]);
});

test("reduced motion and forced colours are respected", async ({ visit, page, chat, model }) => {
  model.reply(gate());
  await visit();
  await chat.open();
  await chat.type("Hello");
  await expect(chat.log.locator("[part=status]")).toBeVisible();
  const moving = () => chat.widget.evaluate((host) => host.shadowRoot.getAnimations().length);
  expect(await moving()).toBeGreaterThan(0);
  await page.emulateMedia({ reducedMotion: "reduce", forcedColors: "active" });
  await expect.poll(moving).toBe(0);
  await expect(chat.box).toHaveCSS("outline-style", "solid");
  await expect(chat.log.locator(".shopper [part=bubble]")).toHaveCSS("border-top-color", "rgb(0, 0, 0)");
});
