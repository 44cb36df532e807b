// The shop's pages for the browser benchmark. The peers' files and backends share its origin, so they
// pay for no preflight.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { brotliCompressSync } from "node:zlib";
import { serve } from "../../tests/e2e/support/http.js";

/** A tuned peer's backend gathers tokens for this many milliseconds, as the Webnav server does. */
export const GATHER = 50;

const page = (embedding) => `<!doctype html><html lang="en"><meta charset="utf-8"><title>Shop</title>
  <link rel="icon" href="data:,"><body style="font-family:system-ui"><h1>Shop</h1>
  ${"<p>A copper kettle, a wool blanket and an oak lamp.</p>".repeat(40)}${embedding}`;

/** Passes the model's tokens on as they come, or gathered. */
async function relay(model, wire, gather, response) {
  const answer = await fetch(`${model.url}/v1/chat/completions`, { method: "POST", body: "{}" });
  response.writeHead(200, { "content-type": wire.type }).write(wire.begin);
  let [unsent, sentAt] = ["", -Infinity];
  const flush = () => {
    if (unsent) response.write(wire.text(unsent));
    [unsent, sentAt] = ["", performance.now()];
  };
  for await (const line of createInterface(Readable.fromWeb(answer.body))) {
    const token = line.startsWith("data: {") && JSON.parse(line.slice(6)).choices[0].delta.content;
    if (!token) continue;
    unsent += token;
    // Deep Chat's `partialRender` breaks formatting unless each block ends a message.
    if (performance.now() - sentAt >= gather || token.endsWith("\n\n")) flush();
  }
  flush();
  response.end(wire.end);
}

/** `/PATH/PAGE` is a page with that widget, `/PATH/chat` its backend and `/PATH/FILE` one of its files. */
export function startStorefront(widgets, model) {
  const compressed = new Map();
  return serve((request, response) => {
    const { pathname, search } = new URL(request.url, "http://localhost");
    const [, path, name] = pathname.split("/");
    const widget = widgets.find((widget) => widget.path == path);
    if (!widget) return response.writeHead(404).end();
    if (widget.pages[name]) return response.writeHead(200, { "content-type": "text/html" }).end(page(widget.pages[name]));
    if (name == "chat") return relay(model, widget.wire, search ? GATHER : 0, response);
    if (!compressed.has(pathname)) compressed.set(pathname, brotliCompressSync(readFileSync(`${widget.folder}/${name}`)));
    response.setHeader("content-type", name.endsWith(".css") ? "text/css" : "text/javascript");
    response.setHeader("content-encoding", "br").end(compressed.get(pathname));
  });
}
