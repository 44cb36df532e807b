// A small shop on the official TypeScript SDKs. Usage: node shop.mjs KIND. Prints its port.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as v2 from "@modelcontextprotocol/server";
import { z } from "zod";

const orders = [];
const reply = (body) => ({ content: [{ type: "text", text: JSON.stringify(body) }], structuredContent: body });

function shop(server, headerOf) {
  const read = { readOnlyHint: true };
  server.registerTool("list_products", { annotations: read, inputSchema: z.object({}) }, () =>
    reply({ ok: true, data: { products: [{ sku: "TEA-1", name: "烏龍茶", price: "12.50" }] } }),
  );
  server.registerTool(
    "query_order",
    // A 2026 server refuses the call unless this argument also comes as a header.
    { annotations: read, inputSchema: z.object({ order_id: z.string().meta({ "x-mcp-header": "Order" }) }) },
    ({ order_id }, context) => {
      if (order_id === "crash") throw new Error("the database is down");
      if (order_id === "missing") return reply({ ok: false, error_code: "ORDER_NOT_FOUND", message: "No such order." });
      const data = { order_id, orders: orders.length, shop_key: headerOf(context, "x-shop-key") === "open-sesame" };
      return reply({ ok: true, data, display: { title: `Order ${order_id}` } });
    },
  );
  server.registerTool(
    "create_order",
    { annotations: { destructiveHint: true }, inputSchema: z.object({ address: z.string() }) },
    ({ address }) => reply({ ok: true, data: { order_id: `SO-${orders.push(address)}` } }),
  );
  return server;
}

const info = { name: "tea-shop", version: "1.0.0" };
const shopV1 = () => shop(new McpServer(info), (context, name) => context.requestInfo.headers[name]);
const shopV2 = () => shop(new v2.McpServer(info), (context, name) => context.http.req.headers.get(name));

async function connected(transport) {
  await shopV1().connect(transport);
  return transport;
}

const sessions = new Map();
const kinds = {
  async stateful(request, response) {
    const id = request.headers["mcp-session-id"];
    const transport = id
      ? sessions.get(id)
      : await connected(
          new StreamableHTTPServerTransport({
            sessionIdGenerator: randomUUID,
            onsessioninitialized: (id) => sessions.set(id, transport),
            onsessionclosed: (id) => sessions.delete(id),
          }),
        );
    if (transport) await transport.handleRequest(request, response);
    else response.writeHead(404).end();
  },
  async stateless(request, response) {
    const transport = await connected(new StreamableHTTPServerTransport({ enableJsonResponse: true }));
    await transport.handleRequest(request, response);
  },
  async sse(request, response) {
    if (request.method === "GET") await connected(new SSEServerTransport("/messages", response));
    else response.writeHead(404).end();
  },
  "both-eras": toNodeHandler(v2.createMcpHandler(shopV2)),
  "2026-only": toNodeHandler(v2.createMcpHandler(shopV2, { legacy: "reject" })),
};

const server = createServer(kinds[process.argv[2]]).listen(0, "127.0.0.1", () => console.log(`${server.address().port}`));
