// What a turn costs on the server, beside the Vercel AI SDK. Linux only: costs are read from /proc.
// Usage: node bench/server.mjs [turns] [first-token] [streams] [postgres] [soak]; all but the soak by default.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { cpuTime, memory, peakMemory, startAiSdk, startOurs, startScripted, using } from "./support/contestants.mjs";
import { hardware, median, percentile, round, table, verdict } from "./support/figures.mjs";
import { inLanes, post, turn } from "./support/load.mjs";

const RUNS = 3;
const WIDTH = 32;
const TURNS = 1500;
const WARM_UP = 300;
const STREAMS = 5000;
const SOAK_MINUTES = 10;

const scripted = await startScripted();

async function measureTurns(servers, text) {
  const run = (count) => inLanes(WIDTH, (started) => started < count, (n) => turn(servers[n % servers.length], text));
  const total = (cost) => servers.reduce((sum, server) => sum + cost(server.pid), 0);
  await run(WARM_UP);
  const [cpuBefore, started] = [total(cpuTime), performance.now()];
  await run(TURNS);
  const perSecond = (TURNS * 1000) / (performance.now() - started);
  return { cpu: (total(cpuTime) - cpuBefore) / TURNS, memory: total(peakMemory), perSecond };
}

async function turns() {
  const rows = [];
  for (const [pace, text] of [["at once", "track, say 60"], ["200 a second", "track, say 60 at 200"]]) {
    const [ours, theirs] = [[], []];
    for (let run = 0; run < RUNS; run++) {
      ours.push(await using(startOurs(scripted), (server) => measureTurns([server], text)));
      theirs.push(await using(startAiSdk(scripted), (server) => measureTurns([server], text)));
    }
    for (const [name, cost, unit, must] of [["CPU per turn", "cpu", "ms", 0.2], ["Peak memory", "memory", "MB", 0.25]]) {
      const [our, their] = [ours, theirs].map((runs) => median(runs.map((run) => run[cost])));
      rows.push([name, pace, `${round(our)} ${unit}`, `${round(their)} ${unit}`, round(our / their), `${must}: ${verdict(our / their <= must)}`]);
    }
  }
  table(`Model, tool, model and 60 tokens, ${WIDTH} at a time`, ["", "Tokens", "Webnav", "AI SDK", "Ratio", "Target"], rows);
}

async function firstToken() {
  async function timeToFirst(ask) {
    const started = performance.now();
    let first;
    await ask((chunk) => chunk.includes("Your") && (first ??= performance.now() - started));
    await sleep(2);
    return first;
  }
  const text = "say 3 at 500";
  const [direct, through] = [[], []];
  await using(startOurs(scripted), async (server) => {
    for (let n = -100; n < 1000; n++) {
      const alone = await timeToFirst((hear) => post(`${scripted.url}/v1/chat/completions`, { messages: [{ role: "user", content: text }] }, hear));
      const ours = await timeToFirst((hear) => turn(server, text, hear));
      if (n < 0) continue;
      direct.push(alone);
      through.push(ours);
    }
  });
  const added = (share) => percentile(through, share) - median(direct);
  const row = [`${round(added(0.5))} ms`, `${round(added(0.99))} ms`, `5 ms: ${verdict(added(0.99) < 5)}`];
  table("Added before the first token, over the model's own median", ["Median", "99th percentile", "Target"], [row]);
}

/** Each reply takes a minute, so all are under way together long before the first ends. */
async function measureStreams(servers) {
  let [streaming, most] = [0, 0];
  const replies = [];
  for (let n = 0; n < STREAMS; n++) {
    let begun = false;
    const hear = (chunk) => {
      if (!begun && chunk.includes("Your")) [begun, most] = [true, Math.max(most, ++streaming)];
    };
    const reply = turn(servers[n % servers.length], "say 60 at 1", hear).finally(() => (streaming -= begun));
    replies.push(reply.then(() => null, (error) => error));
    if (n % 25 == 0) await sleep(50);
  }
  const lost = (await Promise.all(replies)).filter(Boolean);
  if (lost.length) console.error(lost[0]);
  const peak = servers.reduce((sum, server) => sum + peakMemory(server.pid), 0);
  return [most, lost.length, `${round(peak)} MB`, `500 MB, none lost: ${verdict(most == STREAMS && !lost.length && peak < 500)}`];
}

const STREAMS_HEADER = ["At once", "Lost", "Peak memory", "Target"];

async function streams() {
  table("Replies streaming at once", STREAMS_HEADER, [await using(startOurs(scripted), (server) => measureStreams([server]))]);
}

async function postgres() {
  const server = process.env.WEBNAV_TEST_POSTGRES;
  if (!server) throw new Error("set WEBNAV_TEST_POSTGRES to a PostgreSQL server's URL");
  const psql = (sql) => execFileSync("psql", ["--quiet", server, "--command", sql]);
  const name = `webnav_bench_${process.pid}`;
  const variables = { WEBNAV_DATABASE_URL: new URL(name, server).href, WEBNAV_MASTER_KEY: crypto.randomUUID() };
  psql(`CREATE DATABASE ${name}`);
  await using(startOurs(scripted, variables), (first) =>
    using(startOurs(scripted, { ...variables, shop: null }), async (second) => {
      const { cpu, memory, perSecond } = await measureTurns([first, second], "track, say 60");
      const row = [`${round(cpu)} ms`, `${round(memory)} MB`, round(perSecond)];
      table("Two servers on PostgreSQL, without its own cost", ["CPU per turn", "Peak memory of both", "Turns a second"], [row]);
      table("Replies streaming at once, on those two servers", STREAMS_HEADER, [await measureStreams([first, second])]);
    }),
  );
  psql(`DROP DATABASE ${name} WITH (FORCE)`);
}

async function soak() {
  const rows = [];
  await using(startOurs(scripted), async (server) => {
    for (let minute = 1; minute <= SOAK_MINUTES; minute++) {
      const end = Date.now() + 60_000;
      const count = await inLanes(WIDTH, () => Date.now() < end, () => turn(server, "track, say 60 at 200"));
      rows.push([minute, count, memory(server.pid)]);
    }
  });
  const growth = rows.at(-1)[2] / rows[1][2];
  const shown = rows.map(([minute, count, size]) => [minute, count, `${round(size)} MB`]);
  table(`Soak: within 10% of the second minute ${verdict(growth < 1.1)}`, ["Minute", "Turns", "Memory"], shown);
}

const parts = { turns, "first-token": firstToken, streams, postgres, soak };
const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts).filter((part) => part != "soak");
console.log(hardware());
for (const part of asked) {
  if (!parts[part]) throw new Error(`${part} is not one of ${Object.keys(parts).join(", ")}`);
  await parts[part]();
}
await scripted.stop();
