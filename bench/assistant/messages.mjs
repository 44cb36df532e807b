// Sends each labelled message to a real server in guided mode, and reports accuracy, CPU and memory.

import { cpuTime, peakMemory, using } from "../support/contestants.mjs";
import { round, table, verdict } from "../support/figures.mjs";
import { counter, MODES } from "./encoder.mjs";
import { judge } from "./judge.mjs";
import { openShop, readShop } from "./shop.mjs";

/** Nothing is tuned on this shop, so its messages are never printed. */
const UNTUNED = "garden";
const SHOPS = [UNTUNED, "pets", "electronics"];
const LARGE = 50_000;
const VERDICTS = ["answered", "offered", "missed", "wrong"];

function measure(shop, encoder) {
  return using(openShop(shop, encoder), async (server) => {
    const [cpuBefore, byWordsBefore] = [cpuTime(server.pid), await counter(server.url, "searches_by_words")];
    const replies = [];
    for (const message of shop.messages) replies.push(await server.ask(message.text));
    const cpu = (cpuTime(server.pid) - cpuBefore) / shop.messages.length;
    if (encoder != "off" && (await counter(server.url, "searches_by_words")) > byWordsBefore) {
      throw new Error("words alone answered some messages");
    }
    const results = shop.messages.map((message, at) => ({ ...message, verdict: judge(message, replies[at]) }));
    return { results, cpu, memory: peakMemory(server.pid) };
  });
}

/** The shop's products over and over. Their texts repeat, so few are encoded, but each has its own vector to compare. */
function enlarged(shop) {
  const { products } = shop.catalogue;
  const copy = (_, n) => ({ ...products[n % products.length], sku: `N${n}X`, specs: { Batch: (n * 7919).toString(36) } });
  return { ...shop, catalogue: { ...shop.catalogue, products: Array.from({ length: LARGE }, copy) } };
}

const count = (results, ...verdicts) => results.filter((result) => verdicts.includes(result.verdict)).length;
const percent = (results, ...verdicts) => (100 * count(results, ...verdicts)) / results.length;

function countsRow(label, results) {
  const right = `${count(results, "answered", "offered")} (${round(percent(results, "answered", "offered"))}%)`;
  return [label, results.length, right, ...VERDICTS.map((verdict) => count(results, verdict))];
}

function printCounts(title, groups) {
  const rows = groups.map(([label, results]) => countsRow(label, results));
  table(title, ["", "Messages", "Right", "of which answered", "of which offered", "Missed", "Wrong as the answer"], rows);
}

function printTargets(name, modes) {
  const line = (label, unit, figure, must, aim) => {
    const figures = modes.map(figure);
    const holds = (limit) => (must < aim ? figures[0] >= limit : figures[0] <= limit);
    const cells = figures.map((value) => `${round(value)}${unit}`);
    if (!must) return [label, ...cells, "", ""];
    return [label, ...cells, `${must}${unit}: ${verdict(holds(must))}`, `${aim}${unit}: ${holds(aim) ? "reached" : "not reached"}`];
  };
  table(`The shop "${name}"`, ["", ...Object.keys(MODES), "Must", "Aim"], [
    line("Right", "%", ({ results }) => percent(results, "answered", "offered"), 80, 90),
    line("of which answered outright", "%", ({ results }) => percent(results, "answered")),
    line("of which offered among three", "%", ({ results }) => percent(results, "offered")),
    line("A wrong product or passage given as the answer", "%", ({ results }) => percent(results, "wrong"), 7, 3),
    line("CPU for a message", " ms", ({ cpu }) => cpu, 25, 8),
    line("The server's peak memory", " MB", ({ memory }) => memory, 200, 100),
    line("Search of 50,000 products, after encoding the message", " ms", ({ cpu, large }) => large.cpu - cpu, 15, 5),
    line("Peak memory with 50,000 products", " MB", ({ large }) => large.memory),
  ]);
}

export async function measureMessages({ shop: only, verbose }) {
  const names = only ? [only] : SHOPS;
  const byShop = [];
  for (const name of names) {
    const modes = [];
    for (const [mode, encoder] of Object.entries(MODES)) {
      const shop = readShop(name);
      const measured = await measure(shop, encoder);
      const large = name == names[0] ? await measure(enlarged(shop), encoder) : undefined;
      modes.push({ label: `${name}, ${mode.toLowerCase()}`, large, ...measured });
    }
    byShop.push(modes);
    if (verbose && name != UNTUNED) modes[0].results.forEach(({ verdict, text }) => console.error(`${verdict}: ${text}`));
  }

  printTargets(names[0], byShop[0]);
  printCounts("Each shop", byShop.flat().map(({ label, results }) => [label, results]));
  const { label, results } = byShop[0][0];
  for (const member of ["kind", "lang"]) {
    const values = [...new Set(results.map((result) => result[member]))];
    printCounts(`${label}, by ${member}`, values.map((value) => [value, results.filter((it) => it[member] == value)]));
  }
}
