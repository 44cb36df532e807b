// Drives `webnav probe` against shops built on other people's MCP libraries. Started by run.sh.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { after, before, describe, test } from "node:test";
import { fileURLToPath } from "node:url";

const { WEBNAV_BIN, CONFORMANCE_CLIENT, PYTHON_SDK, PYTHON_SDK_V1 } = process.env;
const source = (name) => fileURLToPath(new URL(`shops/${name}`, import.meta.url));
const typescript = (kind) => [process.execPath, source("shop.mjs"), kind];
const python = (kind, interpreter = PYTHON_SDK) => [interpreter, source("shop.py"), kind];

const run = (program, args, env) =>
  new Promise((resolve) =>
    execFile(program, args, { env: { ...process.env, ...env } }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );

/** Runs a shop for the tests of the current suite. */
function shopFor([program, ...args]) {
  let child;
  const shop = {
    text: (path, ...args) => run(WEBNAV_BIN, ["probe", shop.origin + path, ...args], { WEBNAV_PRIVATE_ORIGINS: shop.origin }),
    async probe(path, ...args) {
      const { status, stdout, stderr } = await shop.text(path, ...args, "--json");
      assert.ok(stdout, `probe printed nothing (${status}): ${stderr}`);
      const report = JSON.parse(stdout);
      assert.equal(status, report.ok ? 0 : 1);
      return report;
    },
    async call(tool, args, ...flags) {
      const report = await shop.probe("/mcp", "--call", tool, "--args", JSON.stringify(args), ...flags);
      assert.ok(report.result, JSON.stringify(report));
      return report.result;
    },
    orders: async () => (await shop.call("query_order", { order_id: "any" })).data.orders,
  };
  before(async () => {
    child = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"] });
    let log = "";
    child.stderr.on("data", (chunk) => (log += chunk));
    const ended = once(child, "close").then(() => assert.fail(`the shop ended: ${log}`));
    const [port] = await Promise.race([once(child.stdout, "data"), ended]);
    shop.origin = `http://127.0.0.1:${Number(port)}`;
    // The Python shops listen before they serve.
    await fetch(`${shop.origin}/ready`, { method: "POST" });
  });
  after(() => child.kill("SIGKILL"));
  return shop;
}

const shops = [
  ["TypeScript SDK 1.x, stateful", typescript("stateful"), "2025-11-25"],
  ["TypeScript SDK 1.x, stateless", typescript("stateless"), "2025-11-25"],
  ["TypeScript SDK 2.x, both eras", typescript("both-eras"), "2025-11-25"],
  ["TypeScript SDK 2.x, 2026 only", typescript("2026-only"), "2026-07-28"],
  ["Python SDK 1.x", python("sdk-v1", PYTHON_SDK_V1), "2025-11-25"],
  ["Python SDK 2.x, stateful", python("sdk"), "2025-11-25"],
  ["Python SDK 2.x, stateless", python("sdk-stateless"), "2025-11-25"],
  ["FastMCP", python("fastmcp"), "2025-11-25"],
];

for (const [name, command, version] of shops) {
  describe(name, { timeout: 120_000 }, () => {
    const shop = shopFor(command);

    test("its tools are found, and only the write needs confirmation", async () => {
      const report = await shop.probe("/mcp");
      assert.deepEqual([report.ok, report.protocol_version, report.version_mismatch], [true, version, false]);
      const tools = Object.fromEntries(report.tools.map((tool) => [tool.name, tool]));
      assert.deepEqual(Object.keys(tools).sort(), ["create_order", "list_products", "query_order"]);
      assert.equal(tools.query_order.annotations.readOnlyHint, true);
      assert.equal(tools.create_order.annotations.destructiveHint, true);
      assert.deepEqual(report.tools.filter((tool) => tool.confirm).map((tool) => tool.name), ["create_order"]);
    });

    test("the catalogue is read", async () => {
      const { data } = await shop.call("list_products", {});
      assert.deepEqual(data.products, [{ sku: "TEA-1", name: "烏龍茶", price: "12.50" }]);
    });

    test("a read carries its arguments and the auth header, and gives a card", async () => {
      const result = await shop.call("query_order", { order_id: "訂單 7" }, "--header", "X-Shop-Key: open-sesame");
      assert.deepEqual([result.ok, result.data.order_id, result.data.shop_key], [true, "訂單 7", true]);
      assert.match(JSON.stringify(result.card), /Order 訂單 7/);
    });

    test("a business error keeps its code and message", async () => {
      const result = await shop.call("query_order", { order_id: "missing" });
      assert.deepEqual([result.ok, result.error_code, result.message], [false, "ORDER_NOT_FOUND", "No such order."]);
    });

    test("a tool that throws is a tool error", async () => {
      const result = await shop.call("query_order", { order_id: "crash" });
      assert.deepEqual([result.ok, result.error_code], [false, "MCP_TOOL_ERROR"]);
    });

    test("a write needs --yes and then runs once", async () => {
      const order = { address: "1 Harbour Road" };
      const refused = await shop.text("/mcp", "--call", "create_order", "--args", JSON.stringify(order));
      assert.notEqual(refused.status, 0);
      assert.equal(await shop.orders(), 0);
      assert.equal((await shop.call("create_order", order, "--yes")).data.order_id, "SO-1");
      assert.equal(await shop.orders(), 1);
    });

    // A probe makes one call, so it never has to check an older session before a write.
    test("one conversation makes two reads and a write", async () => {
      const { status, stdout, stderr } = await run(CONFORMANCE_CLIENT, [`${shop.origin}/mcp`]);
      assert.equal(status, 0, stderr);
      assert.equal(stdout.match(/^\w+: Ok\(/gm)?.length, 3, stdout);
      assert.match(stdout, /^create_order: .*SO-\d/m);
    });
  });
}

const mistakes = [
  ["a trailing slash on the Python SDK", python("sdk"), "/mcp/", "MCP_HTTP_307", /127\.0\.0\.1:\d+\/mcp is the endpoint/],
  ["a wrong path on FastMCP", python("fastmcp"), "/api", "MCP_HTTP_404", /Check the path/],
  ["HTTP+SSE on the TypeScript SDK", typescript("sse"), "/sse", "MCP_HTTP_404", /Streamable HTTP/],
  ["HTTP+SSE on FastMCP", python("fastmcp-sse"), "/sse", "MCP_HTTP_405", /Streamable HTTP/],
];

for (const [name, command, path, code, fix] of mistakes) {
  describe(name, { timeout: 120_000 }, () => {
    const shop = shopFor(command);

    test("is named, with its fix", async () => {
      assert.equal((await shop.probe(path)).error_code, code);
      const { stdout, stderr } = await shop.text(path);
      assert.match(stdout + stderr, fix);
    });
  });
}
