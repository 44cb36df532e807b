import { startFirefox } from "./support/firefox.js";
import { expect, running, test as base } from "./support/fixtures.js";

const ENTER = "\uE007";
const SELECT_ALL = "\uE009a\uE000";
const test = base.extend({ firefox: ({}, use) => running(startFirefox(), use) });

test("the whole purchase works in Firefox", async ({ demo, firefox }) => {
  const press = (name) => firefox.click("button", name);
  await firefox.goto(demo.shop);
  await press(/^Open chat$/);
  await press(/^Browse products$/);
  await press(/Add to basket: Waxed Field Jacket/);
  await press(/Add to basket: Lambswool Sweater/);
  await press(/View basket \(2\)/);
  await press(/^Review order$/);
  await press(/^Confirm$/);

  await firefox.click("[data-tone=login] a", /Sign in/);
  await firefox.tab(1);
  await firefox.text("[data-tone=login]");
  await firefox.type("input[name=name]", /^/, `Sam${ENTER}`);
  await firefox.text("#my-orders", /Signed in as Sam/);
  await firefox.tab(0);

  expect(await firefox.text("[data-tone=confirm]")).toMatch(/Waxed Field Jacket.*Lambswool Sweater/);
  await press(/^Confirm$/);
  const [, id] = (await firefox.text("h3", /Order .* placed/)).match(/Order (.*) placed/);
  await firefox.text("#my-orders", new RegExp(id));

  await press(/^Track an order$/);
  await firefox.type("[aria-label='Track an order'] input", /^/, SELECT_ALL + id + ENTER);
  await firefox.text("h3", new RegExp(`Delivery of order ${id}`));
  await press(/^Request a refund$/);
  await firefox.type("[aria-label='Request a refund'] input", /Order/, SELECT_ALL + id + ENTER);
  await press(/^Confirm$/);
  await firefox.text("#my-orders", /Cancelled/);
  expect(firefox.logged()).toEqual([]);
});
