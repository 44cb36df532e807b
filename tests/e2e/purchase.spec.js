import { Chat } from "./support/chat.js";
import { expect, test } from "./support/fixtures.js";

test("a shopper browses, signs in, orders two products at once, tracks the order and asks for a refund", async ({
  demo,
  page,
  context,
  chat,
}) => {
  await page.goto(demo.shop);
  await page.getByRole("button", { name: "Open chat" }).click();
  await chat.choose("Browse products");
  await chat.button("Add to basket: Waxed Field Jacket").click();
  await expect(chat.widget.getByRole("status")).toContainText("Added: Waxed Field Jacket");
  await chat.button("Add to basket: Lambswool Sweater").click();
  await chat.button(/View basket \(2\)/).click();
  await chat.card("Your basket").getByRole("textbox").fill("1 Mill Lane, Keswick");
  await chat.button("Review order").click();
  await chat.button("Confirm").click();

  const opened = context.waitForEvent("page");
  await chat
    .card(/Sign in/)
    .getByRole("link", { name: "Sign in" })
    .click();
  const login = await opened;
  await new Chat(login).button("Close chat").click();
  await login.getByLabel("Name").fill("Robin");
  await login.getByRole("main").getByRole("button", { name: "Sign in" }).click();
  await expect(login.locator("#my-orders")).toContainText("Signed in as Robin");
  await login.close();

  const confirmation = chat.card("Place an order");
  await expect(confirmation.getByRole("button", { name: "Confirm" })).toBeVisible();
  await expect(confirmation).toContainText(/Waxed Field Jacket.*Lambswool Sweater.*Items total.*1 Mill Lane/);
  await chat.button("Confirm").click();
  const placed = chat.card(/Order .* placed/);
  await expect(placed.getByRole("link", { name: "Pay now" })).toHaveAttribute("href", /\/pay\//);
  const [, id] = (await placed.getByRole("heading").textContent()).match(/Order (.*) placed/);
  await expect(page.locator("#my-orders")).toContainText(id);

  await chat.choose("Track an order");
  await chat.card("Track an order").getByRole("textbox").fill(id);
  await page.keyboard.press("Enter");
  await expect(chat.card(`Delivery of order ${id}`).getByRole("listitem").first()).toBeVisible();

  await chat.choose("Request a refund");
  await chat.card("Request a refund").getByRole("textbox").first().fill(id);
  await chat.button("Review").click();
  await chat.button("Confirm").click();
  await expect(chat.card("Order cancelled")).toBeVisible();
  await expect(page.locator("#my-orders")).toContainText("Cancelled");
});
