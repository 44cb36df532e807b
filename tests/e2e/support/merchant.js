// A small MCP server. Its tool `show` returns whatever a test has queued.
import { json } from "node:stream/consumers";
import { serve } from "./http.js";

const object = (properties = {}, required = []) => ({ type: "object", properties, required });
const read = (name, title, inputSchema = object()) => ({
  name,
  inputSchema,
  annotations: { title, readOnlyHint: true },
});
const item = object({ sku: { type: "string" }, quantity: { type: "integer", minimum: 1 } }, [
  "sku",
  "quantity",
]);
const fitting = {
  email: { type: "string", format: "email" },
  date: { type: "string", format: "date" },
  guests: { type: "integer", title: "Guests", minimum: 1, description: "Including you." },
  shop: { type: "string", title: "Shop", enum: ["Leeds", "York"] },
  remind: { type: "boolean", title: "Remind me" },
};

const TOOLS = [
  read("list_products", "Browse products"),
  read("show", "Show"),
  read("my_balance", "My balance"),
  { name: "create_order", inputSchema: object({ items: { type: "array", items: item } }, ["items"]) },
  {
    name: "book_fitting",
    title: "Book a fitting",
    inputSchema: object(fitting, ["email", "guests", "shop"]),
  },
];

/** What `site add` takes to connect the merchant with all its tools on. */
export const connectTo = ({ url }) => ["--mcp", `${url}/mcp`, "--tools", TOOLS.map((tool) => tool.name).join()];

export async function startMerchant() {
  const run = (name, token) => {
    const products = ["Mug", "Socks", "Lamp"].map((name) => ({ sku: name.toUpperCase(), name, price: 12 }));
    if (name == "show") return merchant.results.shift();
    if (name == "list_products") return { ok: true, data: { products } };
    if (name == "create_order") return { ok: true, data: { order_id: "A-1", pay_url: "/pay", amount: 12 } };
    if (name == "book_fitting") return { ok: true, display: { title: "Booked" } };
    if (token?.startsWith("good")) return { ok: true, display: { title: "Your balance is 40" } };
    const display = { title: "Please sign in", buttons: [{ label: "Sign in", url: "/login" }] };
    return { ok: false, error_code: "AUTH_REQUIRED", display };
  };
  const merchant = await serve(async (request, response) => {
    if (request.method != "POST") return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    const token = request.headers["x-webnav-user-token"];
    if (method == "tools/call") merchant.calls.push({ ...params, token });
    const answers = {
      initialize: () => ({
        protocolVersion: "2025-06-18",
        capabilities: { tools: {} },
        serverInfo: { name: "test" },
      }),
      "tools/list": () => ({ tools: TOOLS }),
      "tools/call": () => run(params.name, token),
    };
    const result = await answers[method]?.();
    const answer = result ? { result } : { error: { code: -32601, message: "unknown" } };
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  });
  return Object.assign(merchant, {
    results: [],
    calls: [],
    callsTo: (name) => merchant.calls.filter((call) => call.name == name),
  });
}
