// A model-written shop from shops/, with an MCP server for its products and a Webnav server in front.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

import { serve } from "../../tests/e2e/support/http.js";
import { startWebnav } from "../../tests/e2e/support/webnav.js";
import { SITE } from "../support/contestants.mjs";
import { post } from "../support/load.mjs";
import { METRICS_TOKEN, shareVectors, untilEncoderAnswers } from "./encoder.mjs";

const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const byOrder = object({ order_id: { type: "string" } });
const item = object({ sku: { type: "string" }, quantity: { type: "integer" } });
const tool = (name, readOnlyHint, inputSchema) => ({ name, inputSchema, annotations: { readOnlyHint } });
const TOOLS = [
  tool("list_products", true, object({})),
  tool("query_order", true, byOrder),
  tool("query_logistics", true, byOrder),
  tool("create_order", false, object({ items: { type: "array", items: item } })),
  tool("create_refund", false, byOrder),
];

export function readShop(name) {
  const folder = fileURLToPath(new URL(`shops/${name}`, import.meta.url));
  const read = (file) => JSON.parse(readFileSync(join(folder, file), "utf8"));
  const pages = readdirSync(join(folder, "help")).map((file) => join(folder, "help", file));
  return { catalogue: read("products.json"), messages: read("messages.json"), pages };
}

function serveMcp(catalogue) {
  const results = {
    initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "bench", version: "1" } },
    "tools/list": { tools: TOOLS },
    "tools/call": { content: [{ type: "text", text: JSON.stringify({ ok: true, data: catalogue }) }] },
  };
  return serve(async (request, response) => {
    if (request.method != "POST") return response.writeHead(405).end();
    const { id, method } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? {} }));
  });
}

/** Resolves once the shop is searched in the way that `encoder` asks for. */
export async function openShop({ catalogue, pages }, encoder) {
  const mcp = await serveMcp(catalogue);
  const webnav = await startWebnav(["serve"], {
    WEBNAV_ENCODER: encoder,
    WEBNAV_PRIVATE_ORIGINS: mcp.url,
    WEBNAV_MCP_REFRESH: "3600",
    WEBNAV_MCP_TIMEOUT: "120",
    WEBNAV_METRICS_TOKEN: METRICS_TOKEN,
  });
  const url = webnav.url.replace("localhost", "127.0.0.1");
  /** Types `text` in a new conversation, and resolves to its entries. */
  const ask = async (text) => {
    const lines = (await post(`${url}/v1/chat`, { site: SITE, lang: "en", text })).split("\n");
    const events = lines.filter((line) => line.startsWith("data: ")).map((line) => JSON.parse(line.slice("data: ".length)));
    return events.flatMap(({ entry }) => entry ?? []);
  };
  const stop = () => (mcp.stop(), webnav.stop());
  try {
    shareVectors(webnav.data);
    await webnav.run("site", "add", SITE, "--mcp", `${mcp.url}/mcp`);
    await webnav.run("pages", "add", SITE, ...pages);
    const search = async () => {
      const entries = await ask(catalogue.products[0].name);
      if (!entries.some(({ card }) => card?.products)) throw new Error(`the catalogue is not searched: ${JSON.stringify(entries)}`);
    };
    await (encoder == "off" ? search() : untilEncoderAnswers(url, search));
  } catch (error) {
    await stop();
    throw error;
  }
  return { pid: webnav.pid, url, ask, stop };
}
