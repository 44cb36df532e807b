// How long each dashboard page takes as a site's history grows.
// Usage: node bench/dashboard.mjs [postgres]. SQLite is filled through Python, and PostgreSQL through psql.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { startWebnav } from "../tests/e2e/support/webnav.js";
import { hardware, median, round, table, verdict } from "./support/figures.mjs";
import { history } from "./support/seed.mjs";

const SIZES = [1000, 10_000, 1_000_000];
const RUNS = 7;
const TARGET_MS = 100;
const CATCH_UP_SECONDS = 300;
const run = promisify(execFile);
const psql = (url, sql) => run("psql", ["--quiet", "--tuples-only", url, "--command", sql]);
const day = (ago) => new Date(Date.now() - ago * 86_400_000).toISOString().slice(0, 10);
const OLDEST_CONVERSATION = "c2654435761";
const DEEP = `before=${Date.parse(day(80))}.c`;

// A filter that matches one old call, or none, is the slowest: nothing ends its search early.
const VIEWS = {
  "Overview, 90 days": "/overview?days=90",
  "Conversations, 80 days back": `/conversations?${DEEP}`,
  Transcript: `/conversations/${OLDEST_CONVERSATION}`,
  "Call log, 80 days back": `/calls?${DEEP}`,
  "Calls between two days": `/calls?from=${day(60)}&to=${day(50)}`,
  "Calls of a common tool": "/calls?tool=list_products",
  "Calls of a tool used once": "/calls?tool=rare_tool",
  "Confirmed actions": "/calls?show=writes",
  "Calls with any error": "/calls?show=errors",
  "Calls that worked": "/calls?show=ok",
  "Calls that failed": "/calls?show=failed",
  "The one refused call": "/calls?show=refused",
  "Unknown outcomes": "/calls?show=unknown",
  "Calls for one order": "/calls?order=so-2",
  "Calls with a common error code": "/calls?code=MCP_TIMEOUT",
  "Calls with a code seen once": "/calls?code=NO_SUCH_TOOL",
  "Calls of one conversation": `/calls?conversation=${OLDEST_CONVERSATION}`,
  "Tool and outcome that never meet": "/calls?tool=query_order&show=refused",
  "Writes of a tool that only reads": "/calls?tool=list_products&show=writes",
};

async function database() {
  if (!process.argv.includes("postgres")) {
    const python = (code) => (webnav, sql) =>
      run("python3", ["-c", `import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); ${code}`, join(webnav.data, "webnav.sqlite"), sql]);
    return {
      fill: python("db.executescript('PRAGMA cache_size = -500000;' + sys.argv[2])"),
      ask: python("print(db.execute(sys.argv[2]).fetchone()[0])"),
    };
  }
  const server = process.env.WEBNAV_TEST_POSTGRES;
  if (!server) throw new Error("set WEBNAV_TEST_POSTGRES to a PostgreSQL server's URL");
  const name = `webnav_bench_${process.pid}`;
  const url = new URL(name, server).href;
  await psql(server, `CREATE DATABASE ${name}`);
  return {
    variables: { WEBNAV_DATABASE_URL: url, WEBNAV_MASTER_KEY: crypto.randomUUID() },
    // A real table grows slowly, so autovacuum would have run VACUUM ANALYZE on it.
    fill: (_, sql) => psql(url, sql).then(() => psql(url, "VACUUM ANALYZE")),
    ask: (_, sql) => psql(url, sql),
    drop: () => psql(server, `DROP DATABASE ${name} WITH (FORCE)`),
  };
}

async function signIn(webnav) {
  const body = new URLSearchParams({ password: crypto.randomUUID() });
  const entered = await fetch(webnav.setUpLink, { method: "POST", body, redirect: "manual" });
  const cookie = entered.headers.getSetCookie().map((line) => line.split(";")[0]).join("; ");
  return async (path) => {
    const response = await fetch(webnav.url + path, { headers: { cookie } });
    if (!response.ok || response.url.includes("sign-in")) throw new Error(`${path} answered ${response.status}`);
    return response.text();
  };
}

async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

async function measure(webnav, { fill, ask }, rows) {
  await webnav.run("site", "add", "https://shop.example");
  const get = await signIn(webnav);
  const home = await get("/admin");
  const [site, id] = home.match(/\/admin\/sites\/(\w+)/);
  const navigation = home.match(/<nav aria-label="Site">.*?<\/nav>/)[0].matchAll(/href="\/admin\/sites\/\w+(\/[\w-]+)".*?<\/svg>([^<]+)/g);
  const views = { ...Object.fromEntries([...navigation].map(([, path, name]) => [name, path])), ...VIEWS };

  await fill(webnav, history(id, rows));
  // The server adds up daily counts as conversations happen. These were inserted at once, so it has to catch up.
  const counted = async () => Number((await ask(webnav, "SELECT COALESCE(SUM(conversations), 0) FROM activity")).stdout);
  for (let waited = 0; (await counted()) < rows; waited++, await sleep(1000)) {
    if (waited > CATCH_UP_SECONDS) throw new Error("the server did not add up the history");
  }
  const total = (await get(`${site}/overview?days=90`)).match(/class="figure">([\d,]+)/)[1];
  if (total != rows.toLocaleString("en")) throw new Error(`the overview counts ${total} of ${rows} conversations`);

  const times = new Map();
  for (const [name, path] of Object.entries(views)) {
    const runs = [];
    while (runs.length < RUNS) runs.push(await timed(() => get(site + path)));
    times.set(name, median(runs));
  }
  return times;
}

const results = [];
for (const rows of SIZES) {
  const store = await database();
  const webnav = await startWebnav(["serve"], store.variables);
  try {
    results.push(await measure(webnav, store, rows));
  } finally {
    await webnav.stop();
    await store.drop?.();
  }
}
const line = (name) => {
  const times = results.map((result) => result.get(name));
  return [name, ...times.map((time) => `${round(time)} ms`), verdict(Math.max(...times) < TARGET_MS)];
};
const header = ["Page", ...SIZES.map((rows) => rows.toLocaleString("en")), `Under ${TARGET_MS} ms`];
table(`Dashboard pages by conversations and calls stored, median of ${RUNS}`, header, [...results[0].keys()].map(line));
console.log(`\n${hardware()}`);
