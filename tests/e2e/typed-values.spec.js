// What a shopper has typed into a card is never lost, and never reaches another form or another shopper.
import { Chat } from "./support/chat.js";
import { expect, test } from "./support/fixtures.js";

const ADDRESS = "1 Mill Lane, Keswick";
const EMAIL = "ann@example.com";

test.describe("in the demo shop's basket", () => {
  const address = (chat) => chat.card("Your basket").getByRole("textbox");

  test.beforeEach(async ({ demo, page, chat }) => {
    await page.goto(demo.shop);
    await chat.open();
    await chat.choose("Browse products");
    await chat.button("Add to basket: Merino Beanie").click();
    await chat.button(/View basket \(1\)/).click();
    await address(chat).fill(ADDRESS);
  });

  test("an address survives Add to basket, View basket and a reload, and is the one reviewed", async ({
    page,
    chat,
  }) => {
    await chat.button("Add to basket: Merino Beanie").click();
    await expect(chat.button(/View basket \(2\)/)).toBeVisible();
    await expect(address(chat)).toHaveValue(ADDRESS);

    const entry = () => chat.card("Your basket").locator("..").getAttribute("id");
    const before = await entry();
    await chat.button(/View basket/).click();
    await expect.poll(entry).not.toBe(before);
    await expect(address(chat)).toHaveValue(ADDRESS);

    await page.reload();
    await expect(address(chat)).toHaveValue(ADDRESS);
    await chat.button("Review order").click();
    await expect(chat.card("Place an order")).toContainText(ADDRESS);
    await expect.poll(() => chat.stored()).not.toContain(ADDRESS);

    await chat.button("Cancel").click();
    await chat.button(/View basket/).click();
    await expect(address(chat)).toHaveValue(ADDRESS);
  });

  test("typing goes on, with its caret, while another tab changes the basket", async ({
    demo,
    page,
    context,
    chat,
  }) => {
    await page.keyboard.press("Home");
    const other = new Chat(await context.newPage());
    await other.page.goto(demo.shop);
    await expect(address(other)).toHaveValue(ADDRESS);
    await other.button("One more: Merino Beanie").click();
    await expect(chat.card("Your basket").locator(".stepper")).toHaveText("2");
    await page.keyboard.type("2");
    for (const tab of [chat, other]) await expect(address(tab)).toHaveValue(`2${ADDRESS}`);
  });
});

test.describe("in a form", () => {
  const forms = (chat) => chat.log.getByRole("group", { name: "Book a fitting" });

  test.beforeEach(async ({ visit, chat }) => {
    await visit({ data: { "user-token": "good-ann", "user-id": "ann" } });
    await chat.open();
    await chat.choose("Book a fitting");
    await forms(chat).getByLabel("Email").fill(EMAIL);
  });

  test("every kind of value survives a reload, and stays out of a second form of the same tool", async ({
    page,
    chat,
    show,
  }) => {
    const [first, second] = [forms(chat).nth(0), forms(chat).nth(1)];
    await first.getByLabel("Shop").selectOption("York");
    await first.getByLabel("Remind me").check();
    await first.getByLabel("Date").fill("2030-05-01");
    await chat.choose("Book a fitting");
    await second.getByLabel("Guests").fill("3");
    const options = await show({ options: ["Card", "Bank"].map((label) => ({ label, value: label })) });
    await options.getByRole("radio", { name: "Bank" }).check();

    await page.reload();
    const values = (form) =>
      form
        .locator("input, select")
        .evaluateAll((all) => all.map((input) => (input.type == "checkbox" ? input.checked : input.value)));
    await expect.poll(() => values(first)).toEqual([EMAIL, "2030-05-01", "", "York", true]);
    expect(await values(second)).toEqual(["", "", "3", "", false]);
    await expect(options.getByRole("radio", { name: "Bank" })).toBeChecked();
  });

  test("a half-entered date is left alone", async ({ page, chat }) => {
    const date = forms(chat).getByLabel("Date");
    await date.fill("2030-05-01");
    await date.press("Backspace");
    await expect(date).toHaveValue("");
    await page.keyboard.type("06");
    await expect(date).toHaveValue("2030-06-01");
  });

  const ENDINGS = {
    "signing out": (chat) => chat.signIn(null),
    "another shopper": (chat) => chat.signIn("good-bob", "bob"),
    "Start over": (chat) => chat.more("Start over"),
    "deleting the conversation": (chat) => chat.more("Delete conversation"),
    "submitting it": async (chat) => {
      await forms(chat).getByLabel("Guests").fill("2");
      await forms(chat).getByLabel("Shop").selectOption("York");
      await chat.button("Review").click();
    },
  };
  for (const [ending, end] of Object.entries(ENDINGS)) {
    test(`${ending} drops what was typed`, async ({ chat }) => {
      expect(await chat.stored()).toContain(EMAIL);
      await end(chat);
      await expect(chat.log.getByRole("textbox")).toHaveCount(0);
      await expect.poll(() => chat.stored()).not.toContain(EMAIL);
      await chat.choose("Book a fitting");
      await expect(chat.log.getByRole("textbox", { name: "Email" })).toHaveValue("");
    });
  }
});
