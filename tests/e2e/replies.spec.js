import { expect, test } from "./support/fixtures.js";
import { gate } from "./support/http.js";

test.beforeEach(async ({ visit, chat }) => {
  await visit({ data: { "base-url": "https://shop.example/en/, https://second.example" } });
  await chat.open();
});

test("scrolling up during a reply keeps the view and the selection, and a button jumps to the end", async ({
  chat,
  model,
  page,
}) => {
  const paragraphs = (from) => [...Array(30).keys()].map((number) => `Paragraph ${from + number}.\n\n`);
  const [middle, end] = [gate(), gate()];
  model.reply(...paragraphs(0), "Open words", middle, " go on.\n\n", ...paragraphs(30), end, "The end.");
  await chat.type("Go");
  await expect(chat.log.getByText("Open words")).toBeInViewport();
  await chat.log
    .getByText("Open words")
    .evaluate((open) => getSelection().setBaseAndExtent(open.firstChild, 0, open.firstChild, 4));
  await chat.log.hover();
  await page.mouse.wheel(0, -300);
  await expect(chat.button("Jump to the latest message")).toBeVisible();
  await expect
    .poll(() => chat.log.evaluate((log) => Math.round(log.scrollHeight - log.clientHeight - log.scrollTop)))
    .toBe(300);
  const top = await chat.log.evaluate((log) => log.scrollTop);
  middle.open();
  await expect(chat.log).toContainText("Paragraph 59.");
  end.open();
  await chat.idle();
  expect(await chat.log.evaluate((log) => [log.scrollTop, `${getSelection()}`])).toEqual([top, "Open"]);
  await chat.button("Jump to the latest message").click();
  await expect(chat.log.getByText("The end.")).toBeInViewport();
});

test("a line says which tool is running, and its card comes before the model's next word", async ({
  chat,
  model,
  merchant,
}) => {
  const [tool, words] = [gate(), gate()];
  merchant.results.push(tool.then(() => ({ ok: true, display: { title: "Result" } })));
  model.reply({ tool: "show" });
  model.reply(words, "There.");
  await chat.type("Look it up");
  await expect(chat.log.getByText("Show…")).toBeVisible();
  tool.open();
  await expect(chat.card("Result")).toBeVisible();
  words.open();
  await expect(chat.messages.last()).toHaveText("There.");
});

test("HTML, script links and outside images stay text, and a link that leaves the shop shows its host", async ({
  chat,
  model,
  show,
  page,
  relay,
}) => {
  let requests = 0;
  relay.meddle = (_, response) => response.end(`${++requests}`);
  const markup = `<img src=${relay.url}/a onerror=console.log(1)><script>console.log(2)</script>`;
  model.reply(
    `${markup}\n\n[run](javascript:console.log(3)) ![photo](${relay.url}/b.png) [away](https://other.example/x) [home](/help)`,
  );
  await chat.say("Hello");
  const reply = chat.messages.last();
  await expect(reply).toContainText(markup);
  await expect(reply.getByRole("link", { name: "away" }).locator("..")).toHaveText("awayother.example");
  await expect(reply.getByRole("link", { name: "home" }).locator("..")).toHaveText("home");
  const card = await show({ title: markup, buttons: [{ label: "Run", url: "javascript:console.log(4)" }] });
  await expect(card).toContainText(markup);
  await expect(chat.log.locator("img, script, [href^=javascript]")).toHaveCount(0);
  await page.waitForLoadState("networkidle");
  expect(requests).toBe(0);
});

test("a long word, a wide table and a broken image neither overflow nor jump", async ({
  chat,
  model,
  show,
  page,
  logged,
}) => {
  logged.allow(/status of 404/);
  const word = "w".repeat(300);
  const row = (cell) => `|${`${cell}|`.repeat(12)}\n`;
  model.reply(`${word}\n\n${row("Heading")}${row("---")}${row("Something")}\n\`\`\`\n${word}\n\`\`\``);
  await chat.say(word);
  const missing = gate();
  await page.route("https://shop.example/**", (route) => missing.then(() => route.fulfill({ status: 404 })));
  const card = await show({
    title: word,
    fields: [{ label: word, value: word }],
    items: [{ title: word }],
    options: [{ label: word, value: 1 }],
    buttons: [{ label: word, url: "/" }],
    products: [{ name: word, price: word, image: "/gone.png" }],
  });
  await card.locator("img").scrollIntoViewIfNeeded();
  const height = await card.evaluate((card) => card.offsetHeight);
  missing.open();
  await expect(card.locator("img")).toBeHidden();
  expect(await card.evaluate((card) => card.offsetHeight)).toBe(height);
  const overflowing = (all) =>
    all.filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.className);
  expect(
    await chat.widget
      .locator(".log, .bubble, .card, .field, .choice, .button, .product")
      .evaluateAll(overflowing),
  ).toEqual([]);
});

test("a button's path is prefixed with data-base-url and opens a new tab", async ({ show }) => {
  const card = await show({
    buttons: [
      { label: "Orders", url: "/orders?a=1" },
      { label: "Pay", url: "https://pay.example/1" },
    ],
  });
  await expect(card.getByRole("link", { name: "Orders" })).toHaveAttribute(
    "href",
    "https://shop.example/en/orders?a=1",
  );
  await expect(card.getByRole("link", { name: "Orders" })).toHaveAttribute("target", "_blank");
  await expect(card.getByRole("link", { name: "Pay" })).toContainText("pay.example");
});

const OPTIONS = [
  { label: "Card", value: "card" },
  { label: "Bank", value: "a&b", hint: "Two days" },
];

test("submit.url takes the host window to a path on the page's own origin", async ({ show, page, site }) => {
  const card = await show({
    options: OPTIONS,
    submit: { url: "/top-up?by={value}", prompt: "unused", label: "Top up" },
  });
  await expect(card.getByRole("button", { name: "Top up" })).toBeDisabled();
  await card.getByRole("radio", { name: /Bank/ }).check();
  await card.getByRole("button", { name: "Top up" }).click();
  await expect(page).toHaveURL(`${site.url}/top-up?by=a%26b`);
});

test("submit.target opens a new tab instead", async ({ show, context, site }) => {
  const card = await show({ options: OPTIONS, submit: { url: "/{value}", target: "_blank" } });
  await card.getByRole("radio", { name: "Card" }).check();
  const opened = context.waitForEvent("page");
  await card.getByRole("button", { name: "Continue" }).click();
  await expect(await opened).toHaveURL(`${site.url}/card`);
});

test("submit.prompt is sent as the shopper's message", async ({ show, chat }) => {
  const card = await show({ options: OPTIONS, submit: { prompt: "Pay by {label}" } });
  await card.getByRole("radio", { name: /Bank/ }).check();
  await card.getByRole("button", { name: "Continue" }).click();
  await expect(chat.log.locator(".entries .shopper").last()).toContainText("Pay by Bank");
});

test("a form keeps its values through a refusal, leads to the first error and ends in view", async ({
  chat,
  merchant,
  page,
}) => {
  await chat.choose("Book a fitting");
  const form = chat.card("Book a fitting");
  await form.getByLabel("Email").fill("ann@example.com");
  await form.getByLabel("Shop").selectOption("York");
  await form.getByLabel("Remind me").check();
  await form.getByLabel("Date").fill("2030-05-01");
  await form.getByLabel("Guests").fill("none");
  await page.keyboard.press("Enter");
  await expect(form.getByLabel("Guests")).toHaveAccessibleDescription(/Enter a/);
  await expect(form.getByLabel("Guests")).toBeFocused();
  await form.getByLabel("Guests").fill("2");
  await page.keyboard.press("Enter");
  await chat.button("Confirm").click();
  await expect(chat.card("Booked")).toBeInViewport({ ratio: 1 });
  const sent = { email: "ann@example.com", date: "2030-05-01", guests: 2, shop: "York", remind: true };
  expect(merchant.callsTo("book_fitting").map((call) => call.arguments)).toEqual([sent]);
});

test("a form that is taller than the log is shown from its top", async ({ page, chat }) => {
  await page.setViewportSize({ width: 390, height: 420 });
  await chat.choose("Book a fitting");
  await chat.idle();
  await expect(chat.card("Book a fitting").getByRole("heading")).toBeInViewport();
  await expect(chat.button("Review")).not.toBeInViewport();
});
