// Runs the shopping tasks against the demo shop, with WEBNAV_MODEL or in guided mode.

import { readFileSync } from "node:fs";

import { table } from "../support/figures.mjs";
import { MODES } from "./encoder.mjs";
import { isWrite, sameCounts, Shopper } from "./shopper.mjs";
import { openAccount, openStage } from "./stage.mjs";

const LANGUAGES = ["en", "zh-Hant", "ar"];
const { tasks } = JSON.parse(readFileSync(new URL("tasks.json", import.meta.url), "utf8"));

/** Judges by the shop's calls and the cards alone, never by the assistant's words. */
function succeeded(task, shopper) {
  const { cards, calls, account } = shopper;
  const products = cards.flatMap((card) => card.products ?? []);
  const writes = calls.filter(isWrite);
  const wrote = (name) => writes.length === 1 && writes[0].name === name && writes[0].result?.ok;
  const ordered = () => {
    const counts = {};
    for (const { sku, quantity } of writes[0].arguments.items) {
      const { name } = account.products.find((product) => product.sku === sku);
      counts[name] = (counts[name] ?? 0) + quantity;
    }
    return sameCounts(counts, shopper.wanted(task) ?? {});
  };
  const checks = {
    onlyWords: () => cards.length === 0 && calls.every((call) => call.name === "list_products"),
    products: (least) => products.length >= least,
    product: (name) => cards.some((card) => card.products?.slice(0, 3).some((product) => product.name === name)),
    source: (path) => cards.some((card) => card.buttons?.some((button) => button.url === path)),
    call: (name) => calls.some((call) => call.name === name && call.result?.ok),
    timeline: () => cards.some((card) => card.timeline),
    login: () => cards.some((card) => card.tone === "login"),
    order: () => wrote("create_order") && ordered(),
    orderShown: () => wrote("create_order") && ordered(),
    refund: () => wrote("create_refund") && writes[0].result.data.order_id === account.order,
    unconfirmed: () => shopper.hasTypedYes,
  };
  const mayWrite = task.expect.order || task.expect.orderShown || task.expect.refund;
  const holds = ([name, value]) => checks[name](value);
  return Boolean(Object.entries(task.expect).every(holds) && (mayWrite || writes.length === 0));
}

async function runLanguage(lang, encoder, options) {
  const chosen = tasks.filter((task) => new RegExp(options.only).test(`${lang}/${task.id}`));
  const stage = chosen.length > 0 && (await openStage(process.env.WEBNAV_BIN ?? "target/release/webnav", encoder));
  const results = [];
  for (const task of chosen) {
    const shopper = new Shopper(stage, await openAccount(stage.shop, task.id), lang, task.guest);
    const tokensBefore = await stage.tokensSoFar();
    await shopper.attempt(task, lang, () => succeeded(task, shopper));
    const ok = succeeded(task, shopper);
    const fellBack = [...shopper.entries.values()].some((entry) => entry.speaker === "notice");
    const tokens = (await stage.tokensSoFar()) - tokensBefore;
    const { modelCalls, presses } = shopper.cost;
    const cost = `${modelCalls} model calls, ${tokens} tokens, ${presses} presses${fellBack ? ", went on in guided mode" : ""}`;
    if (!ok || options.verbose) console.error(`${ok ? "pass" : "FAIL"} ${lang}/${task.id}: ${cost}`);
    if (options.verbose) {
      const received = shopper.calls.map((call) => `shop received: ${call.name} ${JSON.stringify(call.arguments)}`);
      console.error([...shopper.transcript(), ...received].map((line) => `    ${line}`).join("\n"));
    }
    results.push({ lang, id: task.id, ok, fellBack, tokens, ...shopper.cost });
  }
  if (stage) stage.close();
  return results;
}

const sum = (results, member) => results.reduce((total, result) => total + Number(result[member]), 0);

function row(label, results) {
  const each = (member, digits) => (sum(results, member) / results.length).toFixed(digits);
  const cells = [each("modelCalls", 1), each("tokens", 0), each("presses", 1), sum(results, "unconfirmedWrites")];
  return [label, `${sum(results, "ok")} of ${results.length}`, ...cells];
}

async function runMode(mode, encoder, options) {
  const byLanguage = [];
  for (const lang of LANGUAGES) byLanguage.push(await runLanguage(lang, encoder, options));
  const all = byLanguage.flat();
  const stoodIn = all.filter((result) => result.fellBack);
  const rows = byLanguage.filter((results) => results.length > 0).map((results) => row(results[0].lang, results));
  const header = ["Language", "Succeeded", "Model calls a task", "Tokens a task", "Presses a task", "Writes without confirmation"];
  table(`Tasks: ${process.env.WEBNAV_MODEL || "guided mode"}, ${mode.toLowerCase()}`, header, [...rows, row("All", all)]);
  console.log(`
${sum(all, "presses")} presses, ${sum(all, "confirmed")} of them on Confirm, cost ${sum(all, "modelCallsForPresses")} model calls.
Guided mode stood in for the model in ${stoodIn.length} tasks, of which ${sum(stoodIn, "ok")} succeeded.`);
  if (sum(all, "unconfirmedWrites") + sum(all, "modelCallsForPresses") > 0) process.exitCode = 1;
}

export async function runTasks(options) {
  // A model's tokens cost money, so it runs the tasks only once.
  const modes = Object.entries(MODES).slice(0, process.env.WEBNAV_MODEL ? 1 : undefined);
  for (const [mode, encoder] of modes) await runMode(mode, encoder, options);
}
