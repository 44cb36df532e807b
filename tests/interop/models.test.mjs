// Holds Webnav's requests, and the streams that it is tested with, against the providers' own SDKs. Started by run.sh.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { CALL, providers, SEAL, SPEECH, TYPES } from "./models/providers.mjs";

const run = promisify(execFile);
const modules = fileURLToPath(new URL("node_modules", import.meta.url));

/** Answers with the provider's stream, once it has refused `refusals` requests. */
async function serve(context, { frames, isLines, base }, refusals = 0) {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push({ target: request.url, body: await json(request) });
    if (received.length <= refusals) return response.writeHead(400).end();
    response.writeHead(200, { "content-type": isLines ? "application/x-ndjson" : "text/event-stream" });
    for (const frame of frames) {
      const event = frame.type ? `event: ${frame.type}\n` : "";
      response.write(isLines ? `${JSON.stringify(frame)}\n` : `${event}data: ${JSON.stringify(frame)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}${base}`, received };
}

function probe({ spec }, url, thinking = "least") {
  const env = { WEBNAV_MODEL: spec, WEBNAV_MODEL_URL: url, WEBNAV_MODEL_KEY: "key", WEBNAV_MODEL_THINKING: thinking };
  return run(process.env.WEBNAV_BIN, ["probe", "--model"], { env: { ...env, WEBNAV_DATA_DIR: "unused" } });
}

/** What the compiler says against these `[type, value]` pairs. It refuses a member that the type does not have. */
async function typeErrors(context, pairs) {
  const folder = mkdtempSync(join(modules, ".typecheck-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const constants = pairs.map(([type, value], at) => `export const value${at}: ${type} = ${JSON.stringify(value)};`);
  writeFileSync(join(folder, "values.mts"), TYPES + constants.join("\n"));
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: "nodenext", types: [] };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  return run(join(modules, ".bin/tsc"), ["-p", folder]).then(
    () => "",
    (failure) => failure.stdout || failure.message,
  );
}

for (const [wire, provider] of Object.entries(providers)) {
  test(`${wire}: Webnav and the SDK use one address and read one call from the stream`, async (context) => {
    const { url, received } = await serve(context, provider);
    assert.deepEqual(await provider.readWithSdk(url), [SPEECH, CALL]);
    await probe(provider, url);
    const [fromSdk, , withResult] = received;
    assert.equal(withResult.target, fromSdk.target);
    assert.deepEqual(provider.echoedCall(withResult.body), CALL);
    assert.equal(JSON.stringify(withResult.body).includes(SEAL), Boolean(provider.isSealed));
  });
}

test("every request and frame has its SDK's type, with each way of asking for thinking", async (context) => {
  const pairs = [];
  for (const provider of Object.values(providers)) {
    pairs.push(...provider.frames.map((frame) => [provider.frameType, frame]));
    for (const [thinking, refusals] of [["least", 0], ["least", Infinity], ["low", Infinity], ["high", Infinity]]) {
      const { url, received } = await serve(context, provider, refusals);
      await (refusals ? assert.rejects(probe(provider, url, thinking)) : probe(provider, url, thinking));
      assert.ok(received.length >= 2);
      pairs.push(...received.map(({ body }) => [provider.requestType, body]));
    }
  }
  assert.equal(await typeErrors(context, pairs), "");
});

test("the types refuse a member that the provider does not know", async (context) => {
  const pairs = Object.values(providers).map(({ requestType }) => [requestType, { unheard_of: 1 }]);
  assert.equal((await typeErrors(context, pairs)).match(/unheard_of/g).length, pairs.length);
});
