// The widget on one page, as a shopper meets it.
import { expect } from "@playwright/test";

export class Chat {
  constructor(page) {
    this.page = page;
    this.widget = page.locator("webnav-widget");
    this.launcher = this.widget.locator("[part=launcher]");
    this.panel = this.widget.getByRole("dialog");
    this.box = this.widget.locator("[part=input]");
    this.log = this.widget.getByRole("log");
    this.messages = this.log.locator("[part~=message]:visible");
    this.lastCard = this.log.locator("[part=card]").last();
    this.alert = this.widget.getByRole("alert");
  }

  button(name) {
    return this.widget.getByRole("button", { name, exact: typeof name == "string" });
  }

  card(name) {
    return this.log.getByRole("group", { name }).last();
  }

  async open() {
    await this.launcher.click();
    await expect(this.log).toBeVisible();
  }

  async type(text) {
    await this.box.fill(text);
    await this.box.press("Enter");
  }

  /** Sends a message and waits for the end of its turn. */
  async say(text) {
    await this.type(text);
    await expect(this.log.locator(".entries")).toContainText(text);
    await this.idle();
  }

  async idle() {
    await expect(this.log.locator("[part=status]")).not.toHaveAttribute("data-busy");
  }

  async choose(suggestion) {
    await this.widget.locator("[part=menu]").getByRole("button", { name: suggestion }).click();
  }

  async more(item) {
    await this.widget.getByLabel("More options").click();
    await this.button(item).click();
  }

  signIn(token, userId) {
    return this.page.evaluate(
      ([token, userId]) => WebnavWidget.setUserToken(token, { userId }),
      [token, userId],
    );
  }

  /** Records the page's events from now on, and returns a function that reads them. */
  async record(...names) {
    await this.page.evaluate((names) => {
      window.heard = [];
      for (const name of names)
        WebnavWidget.on(name, (detail) => heard.push(detail ? [name, detail] : [name]));
    }, names);
    return () => this.page.evaluate(() => heard);
  }

  stored() {
    return this.page.evaluate(() => JSON.stringify([localStorage, sessionStorage, document.cookie]));
  }
}
