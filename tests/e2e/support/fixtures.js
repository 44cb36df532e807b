import { test as base, expect } from "@playwright/test";
import { Chat } from "./chat.js";
import { startRelay } from "./http.js";
import { connectTo, startMerchant } from "./merchant.js";
import { startModel } from "./model.js";
import { startSite } from "./site.js";
import { startWebnav } from "./webnav.js";

export { expect };

export async function running(started, use) {
  const service = await started;
  try {
    await use(service);
  } finally {
    await service.stop();
  }
}

const perWorker = (fixture) => [fixture, { scope: "worker" }];

export const test = base.extend({
  demo: perWorker(({}, use) => running(startWebnav(["demo", "--shop-port", "0"]), use)),
  model: perWorker(({}, use) => running(startModel(), use)),
  merchant: perWorker(({}, use) => running(startMerchant(), use)),
  webnav: perWorker(({ model, merchant }, use) => {
    const variables = {
      WEBNAV_MODEL: "openai:x",
      WEBNAV_MODEL_URL: `${model.url}/v1`,
      WEBNAV_PRIVATE_ORIGINS: merchant.url,
    };
    return running(startWebnav(["serve"], variables), use);
  }),
  relay: ({ webnav }, use) => running(startRelay(webnav.url), use),

  /** A registered shop of this test's own. */
  async site({ webnav, model, merchant, context }, use) {
    model.reset();
    Object.assign(merchant, { calls: [], results: [] });
    const site = await startSite(webnav);
    await webnav.run("site", "add", site.url, ...connectTo(merchant));
    await use(site);
    // Pages are closed first, or they would log errors for files that the stopped shop no longer serves.
    await Promise.all(context.pages().map((page) => page.close()));
    site.stop();
    await webnav.run("site", "remove", site.url);
  },

  chat: ({ page }, use) => use(new Chat(page)),

  /** Loads the shop's page, as `site.use` describes it. */
  visit: ({ site, page }, use) =>
    use((choice = {}, path = "/") => {
      site.use(choice);
      return page.goto(site.url + path);
    }),

  newTab: ({ site, context }, use) =>
    use(async () => {
      const page = await context.newPage();
      await page.goto(site.url);
      return new Chat(page);
    }),

  /** Has the model call a tool that returns this `display`, and resolves to its card. */
  show: ({ chat, model, merchant }, use) =>
    use(async (display, rest) => {
      merchant.results.push({ ok: true, display, ...rest });
      model.reply({ tool: "show" });
      await chat.say(`Show ${merchant.calls.length}`);
      return chat.lastCard;
    }),

  /** A test fails if the console logged anything that the test did not pass to `allow`. */
  logged: [
    async ({ context }, use) => {
      const lines = [];
      const allowed = [];
      context.on("console", (message) => lines.push(message.text()));
      context.on("weberror", (thrown) => lines.push(`Uncaught ${thrown.error().stack}`));
      await use({ lines, allow: (...patterns) => allowed.push(...patterns) });
      expect(lines.filter((line) => !allowed.some((pattern) => pattern.test(line)))).toEqual([]);
    },
    { auto: true },
  ],
});
