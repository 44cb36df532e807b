// The dashboard, as its tests use it.
import { expect } from "@playwright/test";
import axe from "axe-core";

export const PASSWORD = "a password for tests";

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const open = (page, name) => page.getByRole("navigation", { name: "Site" }).getByRole("link", { name }).click();

/** The page passes axe and does not scroll sideways. */
export async function expectSound(page) {
  await page.waitForLoadState();
  await page.evaluate(`if (!window.axe) { ${axe.source} }`);
  const { violations } = await page.evaluate(() => window.axe.run({ iframes: false, resultTypes: ["violations"] }));
  expect(violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)), page.url()).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), page.url()).toBeLessThanOrEqual(0);
}

/** Sets the owner's password, which signs this browser in, and opens the inbox of the site at `shopUrl`. */
export async function openInbox(page, webnav, shopUrl) {
  const { stdout } = await webnav.run("admin", "reset-password");
  await page.request.post(webnav.url + stdout.match(/\/admin\/set-up\/\S+/)[0], { form: { password: PASSWORD } });
  await page.goto(`${webnav.url}/admin/sites`);
  const overview = await page.getByRole("link", { name: shopUrl }).getAttribute("href");
  await page.goto(webnav.url + overview.replace("/overview", "/inbox"));
}
