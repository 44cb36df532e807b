// Starts the servers that are measured, and reads their cost from /proc.
import { fork } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { startWebnav } from "../../tests/e2e/support/webnav.js";

export const SITE = "https://shop.example";

async function startNode(file, ...words) {
  const child = fork(new URL(file, import.meta.url), words);
  const [url] = await once(child, "message");
  return { url, pid: child.pid, stop: () => (child.kill(), once(child, "exit")) };
}

export const startScripted = () => startNode("scripted.mjs");

export const startAiSdk = (scripted) => startNode("../peers/ai-sdk.mjs", scripted.url);

/** `shop` is a query string for the scripted shop. Pass null if the database already has the site. */
export async function startOurs(scripted, { shop = "", ...variables } = {}) {
  const model = { WEBNAV_MODEL: "openai:scripted", WEBNAV_MODEL_URL: `${scripted.url}/v1/` };
  const webnav = await startWebnav(["serve"], { ...model, WEBNAV_PRIVATE_ORIGINS: scripted.url, ...variables });
  if (shop !== null) {
    await webnav.run("site", "add", SITE, "--mcp", `${scripted.url}/mcp${shop}`);
    await webnav.run("site", "set", SITE, '{"daily_tokens": 4000000000}');
  }
  return { ...webnav, url: webnav.url.replace("localhost", "127.0.0.1") };
}

export async function using(starting, use) {
  const server = await starting;
  try {
    return await use(server);
  } finally {
    await server.stop();
  }
}

/** User and system time of all threads, in milliseconds. */
export function cpuTime(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  return (Number(user) + Number(system)) * 10;
}

const megabytes = (pid, field) => Number(readFileSync(`/proc/${pid}/status`, "utf8").match(`${field}:\\s+(\\d+)`)[1]) / 1024;
export const peakMemory = (pid) => megabytes(pid, "VmHWM");
export const memory = (pid) => megabytes(pid, "VmRSS");
