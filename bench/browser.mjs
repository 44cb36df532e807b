// What the widget costs a page, beside Deep Chat and @n8n/chat.
// Usage: node bench/browser.mjs [weight] [cold] [streaming] [proportion] [restore]; all by default.
import { gate } from "../tests/e2e/support/http.js";
import { startModel } from "../tests/e2e/support/model.js";
import { peers } from "./peers/widgets.mjs";
import { startOurs, startScripted } from "./support/contestants.mjs";
import { hardware, median, round, table, verdict } from "./support/figures.mjs";
import { LAST_WORD, letters, paced, tokens } from "./support/replies.mjs";
import { GATHER, startStorefront } from "./support/storefront.mjs";
import { launch, visit } from "./support/tab.mjs";

const RUNS = 3;
const COLD_RUNS = 7;
const TOKENS = 1500;
const ENTRIES = 500;
/** Ten times the job may cost this many times as much, which leaves a fifth for noise. */
const IN_PROPORTION = 12;

const ours = { name: "Webnav", path: "webnav", host: "webnav-widget", log: "[role=log]" };
const widgets = [ours, ...peers];
const [scripted, model, browser] = await Promise.all([startScripted(), startModel(), launch()]);
const storefront = await startStorefront(widgets, model);
const webnav = await startOurs(scripted, { shop: null, WEBNAV_MODEL_URL: `${model.url}/v1/` });
const tag = `<script async src="${webnav.url}/widget.js?site=${storefront.url}"></script>`;
ours.pages = { documented: tag, lazy: tag, tuned: tag };

const onPage = (widget, page, options, use) => visit(browser, `${storefront.url}/${widget.path}/${page}`, widget, options, use);

/** Measures each contestant in turn, `runs` times over, and resolves to the medians of each one's figures. */
async function medians(runs, all, measure) {
  const results = all.map(() => []);
  for (let run = 0; run < runs; run++) for (const [n, one] of all.entries()) results[n].push(await measure(one));
  const middle = (taken, figure) => [figure, median(taken.map((result) => result[figure]))];
  return results.map((taken) => Object.fromEntries(Object.keys(taken[0]).map((figure) => middle(taken, figure))));
}

const HEADER = ["", ...widgets.map(({ name }) => name), "Webnav ÷ Deep Chat", "Must", "Aim"];
const count = (value) => value.toLocaleString("en");
const ms = (value) => `${round(value)} ms`;
const aimed = (holds) => (holds ? "reached" : "not reached");

/** Makes a row of the three contestants' figures. A target is a label, and a test of our figure and the ratio. */
function beside(name, results, figure, show, must, aim) {
  const values = results.map((result) => result[figure]);
  const ratio = values[0] / values[1];
  const judged = (target, say) => (target ? `${target[0]}: ${say(target[1](values[0], ratio))}` : "");
  return [name, ...values.map(show), Number.isFinite(ratio) ? round(ratio) : "", judged(must, verdict), judged(aim, aimed)];
}
const atMost = (most) => [count(most), (value) => value <= most];
const times = (most) => [`${most} ×`, (_, ratio) => ratio <= most];

async function weight() {
  const results = await medians(1, widgets, (widget) =>
    onPage(widget, "documented", {}, async (tab) => {
      await tab.page.waitForTimeout(1000);
      const unopened = { before: await tab.bytes(), requests: tab.requests.length, shift: await tab.page.evaluate(() => probe.shift) };
      await tab.open();
      return { ...unopened, open: await tab.bytes() };
    }),
  );
  table("Weight, embedded as documented: response bodies, with brotli", HEADER, [
    beside("Bytes before the first click", results, "before", count, atMost(5600), atMost(3500)),
    beside("Requests before the first click", results, "requests", count, atMost(1)),
    beside("Layout shift", results, "shift", round, atMost(0)),
    beside("All bytes of an open widget", results, "open", count, atMost(88_000), atMost(76_000)),
  ]);
}

/** Types, leaves an IME composition open while the wasm arrives, and then finishes both. */
async function keepsTyping(tab) {
  const typed = gate();
  await tab.page.route("**/*.wasm", (route) => typed.then(() => route.continue()));
  const compose = (text) => tab.devtools.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
  await tab.click();
  await tab.page.keyboard.type("Two ");
  await compose("くつ");
  if (await tab.page.evaluate(() => !!probe.log())) throw new Error("the wasm ran before the typing began");
  typed.open();
  await tab.until(() => probe.log());
  await compose("くつした");
  await tab.page.keyboard.insertText("靴下");
  await tab.page.keyboard.type(" please");
  return (await tab.page.evaluate(() => probe.typed())) == "Two 靴下 please";
}

async function cold() {
  const results = await medians(COLD_RUNS, widgets, (widget) =>
    onPage(widget, "lazy", { slow: true }, async (tab) => {
      model.reply(LAST_WORD);
      await tab.page.evaluate((word) => {
        const ask = async () => {
          const box = await probe.painted(probe.takesTyping);
          await probe.send("Hello");
          probe.times = { box, reply: await probe.painted(() => probe.shows(word)) };
        };
        addEventListener("click", ask, { once: true, capture: true });
      }, LAST_WORD);
      await tab.click();
      return (await tab.until(() => probe.times)).jsonValue();
    }),
  );
  const kept = await onPage(ours, "lazy", { slow: true }, keepsTyping);
  table("A cold click at 1.6 Mbit/s and 150 ms: the peers load on the click, and nobody hovers first", HEADER, [
    beside("To a box that takes typing", results, "box", ms, times(0.2), times(0.1)),
    ["Typed and composed before the wasm arrives", kept ? "kept" : "lost", "", "", "", `kept: ${verdict(kept)}`, ""],
    beside("To the first reply on screen, asked at once", results, "reply", ms, ["under 1 ×", (_, ratio) => ratio < 1]),
  ]);
}

/** One turn, from Enter until the reply has settled on screen. It counts only if all of it is there. */
async function measureReply(tab, reply, perSecond) {
  const said = gate();
  model.reply(...paced(reply, perSecond), said.open);
  const timeBefore = await tab.threadTime();
  await tab.page.evaluate(() => probe.send("Tell me more"));
  await said;
  await tab.until((word) => probe.shows(word), LAST_WORD);
  await tab.page.waitForTimeout(300);
  const time = (await tab.threadTime()) - timeBefore;
  const shown = await tab.page.evaluate(() => probe.log().textContent);
  if (!letters(shown).includes(letters(reply.join("")))) throw new Error(`the reply is not whole on ${tab.page.url()}`);
  if (shown.includes("**")) throw new Error(`the reply is not formatted on ${tab.page.url()}`);
  return { time };
}

async function streaming() {
  const entrants = [...widgets.map((widget) => [widget, "lazy"]), ...peers.map((peer) => [peer, "tuned"])];
  const [our, ...their] = await medians(RUNS, entrants, ([widget, page]) =>
    onPage(widget, page, {}, async (tab) => {
      await tab.open();
      return measureReply(tab, tokens("markdown", TOKENS), 200);
    }),
  );
  const tuned = `The same, with the peers' tokens gathered for ${GATHER} ms as ours are, and Deep Chat's \`partialRender\``;
  table(`A Markdown reply of ${count(TOKENS)} tokens at 200 a second`, HEADER, [
    beside("CPU time of the main thread", [our, ...their.slice(0, peers.length)], "time", ms, times(0.2), times(0.1)),
    beside(tuned, [our, ...their.slice(peers.length)], "time", ms),
  ]);
}

async function proportion() {
  const rows = [];
  for (const [shape, name] of [["markdown", "Markdown"], ["paragraph", "One paragraph"], ["code", "One code block"]]) {
    const [short, long] = await medians(RUNS, [TOKENS, 10 * TOKENS], (length) =>
      onPage(ours, "lazy", {}, async (tab) => {
        await tab.open();
        // A first reply pays for fonts and compiling, which would flatter the ratio.
        model.reply(tokens(shape, 150).slice(0, -1).join(""), "\n\nReady");
        await tab.page.evaluate(() => probe.send("Hello"));
        await tab.until(() => probe.shows("Ready"));
        await tab.page.waitForTimeout(200);
        const arrived = await tab.countArriving();
        return { ...(await measureReply(tab, tokens(shape, length), 1500)), bytes: arrived() };
      }),
    );
    for (const [cost, figure, show] of [["main thread", "time", ms], ["bytes sent", "bytes", count]]) {
      const ratio = long[figure] / short[figure];
      rows.push([`${name}, ${cost}`, show(short[figure]), show(long[figure]), round(ratio), `${IN_PROPORTION} ×: ${verdict(ratio <= IN_PROPORTION)}`]);
    }
  }
  table("Webnav: ten times the reply, at 1,500 tokens a second", ["", `${count(TOKENS)} tokens`, `${count(10 * TOKENS)} tokens`, "Ratio", "Must"], rows);
}

/** Talks until the conversation is long enough, with a card and a formatted reply in each turn. */
async function converse(tab) {
  await tab.open();
  for (let turn = 0; (await tab.page.locator(".entries > *").count()) < ENTRIES; turn++) {
    model.reply(turn % 4 ? { tool: "query_logistics", arguments: { order_id: `SO-${turn}` } } : { tool: "list_products" });
    model.reply(tokens("markdown", 20 + ((turn * 37) % 120)).join(""), ` of turn ${turn}.`);
    await tab.page.evaluate((text) => probe.send(text), `Where is order SO-${turn}?`);
    await tab.page.waitForFunction((text) => probe.shows(text), `of turn ${turn}.`);
  }
  await tab.page.evaluate(() => WebnavWidget.close());
  return tab.page.context().storageState();
}

async function restore() {
  const storageState = await onPage(ours, "lazy", {}, converse);
  const [longest] = await medians(RUNS, [ours], (widget) =>
    onPage(widget, "lazy", { storageState }, async (tab) => {
      const restoring = await tab.longestTask(async () => {
        await tab.click();
        await tab.until((entries) => probe.log()?.querySelector(".entries").childElementCount >= entries, ENTRIES);
        await tab.page.waitForTimeout(300);
      });
      const scrolling = await tab.longestTask(async () => {
        await tab.page.mouse.move(870, 400);
        while (await tab.page.evaluate(() => probe.log().scrollTop)) await tab.page.mouse.wheel(0, -1500);
      });
      return { restoring: restoring.clock, restoringCpu: restoring.cpu, scrolling: scrolling.clock, scrollingCpu: scrolling.cpu };
    }),
  );
  const row = (name, figure) => [name, ms(longest[figure]), ms(longest[`${figure}Cpu`]), `50 ms: ${verdict(longest[figure] <= 50)}`];
  table(`Webnav: the longest task in a conversation of ${ENTRIES} entries`, ["", "By the clock", "CPU time", "Must"], [
    row("From a cold click until all are there", "restoring"),
    row("Scrolling to the top", "scrolling"),
  ]);
}

const parts = { weight, cold, streaming, proportion, restore };
try {
  await webnav.run("site", "add", storefront.url, "--mcp", `${scripted.url}/mcp`);
  console.log(`${hardware()}, Chromium ${browser.version()}`);
  for (const part of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) {
    if (!parts[part]) throw new Error(`${part} is not one of ${Object.keys(parts).join(", ")}`);
    await parts[part]();
  }
} finally {
  await browser.close();
  await Promise.all([webnav, storefront, model, scripted].map((service) => service.stop()));
}
