// Times the commands and requests that no other benchmark covers, at their usual size and at ten times that.
import { execFileSync } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { visitor } from "../tests/e2e/support/muretai.js";
import { startWebnav } from "../tests/e2e/support/webnav.js";
import { SITE, startOurs, startScripted, using } from "./support/contestants.mjs";
import { hardware, median, round, table, verdict } from "./support/figures.mjs";
import { inLanes, post, turn } from "./support/load.mjs";

/** Ten times the job may take this many times as long, which leaves room for noise. */
const IN_PROPORTION = 13;
const GUIDED = { WEBNAV_MODEL: "" };

const scripted = await startScripted();
const scratch = await mkdtemp(join(tmpdir(), "webnav-bench-"));

/** The median time of `step`, after a first run that does not count. `prepare` is not timed. */
async function time(runs, step, prepare = async () => {}) {
  const times = [];
  for (let run = 0; run <= runs; run++) {
    const prepared = await prepare(run);
    const started = performance.now();
    await step(run, prepared);
    times.push(performance.now() - started);
  }
  return median(times.slice(1));
}

function including(text, expected) {
  if (!text.includes(expected)) throw new Error(`${expected} is not in: ${text.slice(-400)}`);
  return text;
}

const chat = (server, request) => post(`${server.url}/v1/chat`, { site: SITE, ...request });
const converse = (server, count) => inLanes(32, (started) => started < count, () => turn(server, "track, say 60"));
const withProducts = (count, use) => using(startOurs(scripted, { shop: `?products=${count}`, ...GUIDED }), use);

async function offerOrder(server) {
  const action = JSON.stringify({ call: { tool: "create_order", arguments: { items: [{ sku: "P-7", quantity: 2 }] } } });
  const events = (await chat(server, { action })).match(/^data: .*/gm).map((line) => JSON.parse(line.slice(6)));
  return { conversation: events[0].conversation, action: events.findLast((event) => event.entry).entry.card.buttons[0].action };
}

/** Letters only, since a word with digits is also found by its parts. */
const topic = (n) => `topic${(n * 7919).toString(16).replace(/\d/g, (digit) => "ghijklmnop"[digit])}q`;
const section = (page, n) => `Parcels for ${topic(page * 10 + n)} leave the warehouse within ${n + 1} days, wrapped in paper.`;

async function helpSearch(pages) {
  const files = Array.from({ length: pages }, (_, page) => join(scratch, `${page}.md`));
  const text = (page) => Array.from({ length: 10 }, (_, n) => `## About ${topic(page * 10 + n)}\n\n${section(page, n)}\n`).join("\n");
  await Promise.all(files.map((file, page) => writeFile(file, `# Page ${page}\n\n${text(page)}`)));
  return withProducts(24, async (server) => {
    await server.run("pages", "add", SITE, ...files);
    return time(50, async (n) => including(await chat(server, { text: `parcels for ${topic(n + 5)}` }), "warehouse"));
  });
}

async function crawl(pages) {
  const links = Array.from({ length: pages - 1 }, (_, page) => `<a href="/help/${page + 1}">Help ${page}</a>`).join("");
  const site = createServer(({ url }, response) => {
    const page = url == "/" ? 0 : url.match(/^\/help\/(\d+)$/)?.[1];
    if (page === undefined) return response.writeHead(404).end();
    const text = Array.from({ length: 50 }, (_, n) => `<p>${section(page, n)}</p>`).join("");
    response.writeHead(200, { "content-type": "text/html" }).end(`<title>Page ${page}</title><nav>${links}</nav><main>${text}</main>`);
  });
  await new Promise((listening) => site.listen(0, "127.0.0.1", listening));
  const origin = `http://127.0.0.1:${site.address().port}`;
  return using(startWebnav(["serve"], { WEBNAV_PRIVATE_ORIGINS: origin }), async (server) => {
    await server.run("site", "add", origin);
    return time(3, async () => including((await server.run("pages", "crawl", origin)).stdout, `${pages} pages`));
  }).finally(() => site.close());
}

/** Times a signed message. The runs must stay under the 60 messages a minute that strangers may send. */
function door(bytes) {
  return using(startWebnav(["demo", "--shop-port", "0"]), async (demo) => {
    const settings = [process.env.WEBNAV_BIN, ["site", "set", demo.shop, '{"agents": {"dm_policy": "open"}}']];
    execFileSync(...settings, { env: { WEBNAV_DATA_DIR: join(demo.data, "demo") }, stdio: "pipe" });
    const agent = await visitor(demo.shop);
    return time(40, async () => including(await agent.say("enamel mug ".repeat(bytes / 11)), "Mug"));
  });
}

const withConversations = (count, use) => using(startOurs(scripted), async (server) => (await converse(server, count), use(server)));

const JOBS = [
  ["Start-up", "conversations stored", 1000, (count) => withConversations(count, (server) =>
    time(5, async () => (await startWebnav(["serve"], { WEBNAV_DATA_DIR: server.data })).stop()))],
  ["`webnav backup`", "conversations stored", 1000, (count) => withConversations(count, (server) =>
    time(3, (run) => server.run("backup", join(scratch, `backup-${count}-${run}`))))],
  ["`webnav probe`", "tools", 20, (count) => withProducts(24, (server) =>
    time(5, () => server.run("probe", `${scripted.url}/mcp?tools=${count - 5}`)))],
  ["An order's card, with its SKU check", "products", 5000, (count) => withProducts(count, (server) =>
    time(5, () => offerOrder(server)))],
  ["Confirm, to the shop's answer", "products", 5000, (count) => withProducts(count, (server) =>
    time(9, async (_, confirm) => including(await chat(server, confirm), "completed"), () => offerOrder(server)))],
  ["A typed search of the catalogue", "products", 5000, (count) => withProducts(count, (server) =>
    time(50, async (n) => including(await chat(server, { text: ["a copper ketle", "wool blankets", `p-${n}`][n % 3] }), '"products"')))],
  ["A typed search of the help pages", "pages", 100, helpSearch],
  ["`webnav pages crawl`", "pages", 10, crawl],
  ["A signed message and its reply", "bytes of text", 330, door],
];

console.log(hardware());
const rows = [];
for (const [job, unit, size, measure] of JOBS) {
  const [usual, larger] = [await measure(size), await measure(size * 10)];
  const growth = `${round(larger / usual)}: ${verdict(larger / usual <= IN_PROPORTION)}`;
  rows.push([job, `${size.toLocaleString("en")} ${unit}`, `${round(usual)} ms`, `${round(larger)} ms`, growth]);
}
table("As a user calls it, with the shop's and the client's own time", ["Job", "Usual size", "Time", "At ten times", "Growth"], rows);
await scripted.stop();
await rm(scratch, { recursive: true });
