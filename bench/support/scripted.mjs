// The model and the shop that every contestant talks to, as a process of their own on loopback.
// The shopper's message is the script: "track" calls a tool first, and "say N at R" streams N tokens, R a second.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const WORDS = "Your parcel **left** the depot this morning and should arrive by Friday, so keep an eye out.".split(" ");
const NOUNS = ["mug", "kettle", "lamp", "jacket", "boots", "blanket", "knife", "notebook", "candle", "basket", "tent"];
const KINDS = ["copper", "wool", "oak", "enamel", "linen", "steel", "canvas", "walnut", "cotton", "glass", "cork", "slate", "tin"];

const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const byOrder = object({ order_id: { type: "string" } });
const item = object({ sku: { type: "string" }, quantity: { type: "integer", minimum: 1 } });
const tool = (name, hint, inputSchema) => ({ name, description: `The shop's ${name}.`, inputSchema, annotations: { [hint]: true } });
const TOOLS = [
  tool("list_products", "readOnlyHint", object({})),
  tool("query_order", "readOnlyHint", byOrder),
  tool("query_logistics", "readOnlyHint", byOrder),
  tool("create_order", "destructiveHint", object({ items: { type: "array", items: item } })),
  tool("create_refund", "destructiveHint", byOrder),
];

const product = (_, n) => ({
  sku: `P-${n}`,
  name: `${KINDS[n % KINDS.length]} ${NOUNS[n % NOUNS.length]} ${(n * 7919).toString(36)}`,
  price: `${5 + (n % 200)}.50`,
  desc: `A ${KINDS[(n * 3) % KINDS.length]} piece that goes with a ${NOUNS[(n * 5) % NOUNS.length]}.`,
});

function toolData({ name, arguments: given }, sizes) {
  if (name == "list_products") return { products: Array.from({ length: sizes.get("products") ?? 24 }, product) };
  if (name == "create_order") return { order_id: "SO-1", amount: "5.50", pay_url: "https://shop.example/pay" };
  const tracks = ["Packed", "Left the depot", "Out for delivery"].map((desc, day) => ({ time: `2026-06-1${day} 09:00`, desc }));
  return { order_id: given.order_id, carrier: "Post", tracking_no: "PX123456789", status: "in_transit", tracks };
}

/** `?products=N` and `?tools=N` on the endpoint set the shop's size. */
function shop({ id, method, params }, sizes, response) {
  if (id === undefined) return response.writeHead(202).end();
  const extra = Array.from({ length: sizes.get("tools") ?? 0 }, (_, n) => tool(`read_${n}`, "readOnlyHint", byOrder));
  const result = {
    initialize: () => ({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "bench", version: "1" } }),
    "tools/list": () => ({ tools: [...TOOLS, ...extra] }),
    "tools/call": () => ({ content: [{ type: "text", text: JSON.stringify({ ok: true, data: toolData(params, sizes) }) }] }),
  }[method]?.();
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ jsonrpc: "2.0", id, result: result ?? {} }));
}

async function model({ messages }, response) {
  const script = JSON.stringify(messages.findLast((message) => message.role == "user").content);
  const send = (delta, finish_reason = null, usage) => {
    const chunk = { id: "chatcmpl-1", object: "chat.completion.chunk", created: 1, model: "scripted", usage };
    response.write(`data: ${JSON.stringify({ ...chunk, choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
  };
  response.writeHead(200, { "content-type": "text/event-stream" });
  const callsTool = script.includes("track") && !messages.some((message) => message.tool_call_id == "call_1");
  const [, count = 60, rate] = script.match(/say (\d+)(?: at (\d+))?/) ?? [];
  if (callsTool) {
    const call = { name: "query_logistics", arguments: '{"order_id":"SO-1"}' };
    send({ role: "assistant", tool_calls: [{ index: 0, id: "call_1", type: "function", function: call }] });
  }
  for (let n = 0; !callsTool && n < count && !response.destroyed; n++) {
    send({ content: n == count - 1 ? "END" : `${WORDS[n % WORDS.length]} ` });
    if (rate) await sleep(1000 / rate);
  }
  send({}, callsTool ? "tool_calls" : "stop", { prompt_tokens: 400, completion_tokens: 60, total_tokens: 460 });
  response.end("data: [DONE]\n\n");
}

const server = createServer({ keepAliveTimeout: 120_000, noDelay: true }, async (request, response) => {
  const url = new URL(request.url, "http://localhost");
  if (request.method != "POST") return response.writeHead(405).end();
  const body = JSON.parse(await text(request));
  return url.pathname == "/mcp" ? shop(body, url.searchParams, response) : model(body, response);
});
server.listen({ port: 0, host: "127.0.0.1", backlog: 8192 }, () => process.send(`http://127.0.0.1:${server.address().port}`));
process.on("disconnect", () => process.exit());
