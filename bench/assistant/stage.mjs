// `webnav demo`, with a recorder in front of the shop's MCP server and another in front of the model.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";

import { counter, METRICS_TOKEN, shareVectors, untilEncoderAnswers } from "./encoder.mjs";

const PROVIDERS = {
  openai: "https://api.openai.com/v1",
  anthropic: "https://api.anthropic.com",
  gemini: "https://generativelanguage.googleapis.com",
  ollama: "http://127.0.0.1:11434",
};

/** Passes requests on to `target()`, and lists each as `{ sent, answer }` from the moment it arrives. */
async function recorder(target) {
  const exchanges = [];
  const server = http.createServer(async (request, response) => {
    const sent = await buffer(request);
    const exchange = { sent: sent.toString(), answer: "" };
    exchanges.push(exchange);
    const url = new URL(request.url, target());
    const options = { method: request.method, headers: { ...request.headers, host: url.host } };
    const onward = (url.protocol === "https:" ? https : http).request(url, options, (answer) => {
      response.writeHead(answer.statusCode, answer.headers);
      answer.setEncoding("utf8").on("data", (text) => (exchange.answer += text));
      answer.pipe(response);
    });
    onward.on("error", () => response.destroy()).end(sent);
    response.on("close", () => onward.destroy());
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { origin: `http://127.0.0.1:${server.address().port}`, exchanges };
}

/** With no tokens to spend, guided mode answers, so the wait for the encoder costs no model call. */
async function warmUp({ Server: server, Shop: site }, changeSettings) {
  const body = JSON.stringify({ site, text: "hello" });
  changeSettings({ daily_tokens: 0 });
  await untilEncoderAnswers(server, async () => (await fetch(`${server}/v1/chat`, { method: "POST", body })).text());
  changeSettings({ daily_tokens: null });
}

export async function openStage(binary, encoder) {
  const folder = mkdtempSync(join(tmpdir(), "webnav-bench-"));
  shareVectors(join(folder, "demo"));
  const printed = {};
  const shop = await recorder(() => printed.Shop);
  const env = {
    ...process.env,
    WEBNAV_LISTEN: "127.0.0.1:0",
    WEBNAV_PUBLIC_URL: "",
    WEBNAV_DATA_DIR: folder,
    WEBNAV_DATABASE_URL: "",
    WEBNAV_PRIVATE_ORIGINS: shop.origin,
    WEBNAV_RATE_LIMITS: "off",
    WEBNAV_ENCODER: encoder,
    WEBNAV_METRICS_TOKEN: METRICS_TOKEN,
    MCP_AUTH_TOKEN: "",
  };
  let model = { exchanges: [] };
  if (env.WEBNAV_MODEL) {
    const url = new URL(env.WEBNAV_MODEL_URL || PROVIDERS[env.WEBNAV_MODEL.split(":")[0]]);
    model = await recorder(() => url);
    env.WEBNAV_MODEL_URL = model.origin + url.pathname + url.search;
  }

  const demo = spawn(binary, ["demo", "--shop-port", "0"], { env, stdio: ["ignore", "pipe", "pipe"] });
  process.on("exit", () => {
    demo.kill("SIGKILL");
    rmSync(folder, { recursive: true, force: true });
  });
  let log = "";
  demo.stderr.on("data", (text) => (log += text));
  for await (const line of createInterface(demo.stdout)) {
    const [name, value] = line.split(/:\s+/);
    printed[name] = value?.replace("localhost", "127.0.0.1");
    if (printed.Shop && printed.Server) break;
  }
  if (!printed.Shop) throw new Error(`webnav demo did not start:\n${log}`);
  const inDemo = { env: { ...env, WEBNAV_DATA_DIR: join(folder, "demo") }, stdio: "pipe" };
  const changeSettings = (patch) => JSON.parse(execFileSync(binary, ["site", "set", printed.Shop, JSON.stringify(patch)], inDemo));
  const { tools } = changeSettings({}).actions;
  changeSettings({ actions: { endpoint: `${shop.origin}/mcp` } });
  // A new endpoint switches off the tools that are not standard.
  changeSettings({ actions: { tools } });
  if (encoder != "off") await warmUp(printed, changeSettings);
  shop.exchanges.length = 0;

  return {
    server: printed.Server,
    shop: printed.Shop,
    /** What the shop's server has received since the last time of asking. */
    takeCalls: () =>
      shop.exchanges.splice(0).flatMap(({ sent, answer }) => {
        const { method, params } = JSON.parse(sent || "{}");
        return method === "tools/call" ? [{ ...params, result: JSON.parse(answer || "{}").result }] : [];
      }),
    takeModelCalls: () => model.exchanges.splice(0).length,
    /** As the daily budget counts them: what the provider reports, or an estimate where it reports none. */
    tokensSoFar: () => counter(printed.Server, "model_tokens"),
    close: () => demo.kill("SIGKILL"),
  };
}

/** Opens an account at the demo shop. It comes with one delivered order. */
export async function openAccount(shop, name) {
  const body = new URLSearchParams({ name });
  const signedIn = await fetch(`${shop}/login`, { method: "POST", body, redirect: "manual" });
  const cookie = signedIn.headers.get("set-cookie").split(";")[0];
  const { user } = await (await fetch(`${shop}/session`, { headers: { cookie } })).json();
  const read = async (tool) => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: tool } });
    const headers = { "x-webnav-user-token": user.token };
    return (await (await fetch(`${shop}/mcp`, { method: "POST", headers, body })).json()).result.data;
  };
  const [{ orders }, { products }] = [await read("list_orders"), await read("list_products")];
  return { token: user.token, user: user.userId, order: orders[0].order_id, products };
}
