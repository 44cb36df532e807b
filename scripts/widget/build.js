// Makes dist/ from wasm-bindgen's output, and holds it to the size limits.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { minify } from "terser";
import { bundle } from "./bundle.js";
import { complain } from "./complain.js";
import { glueFactory } from "./glue.js";
import "./package.js";
import { mark, optimise } from "./wasm.js";

// The published limits are 5,600 and 88,000. The rest is for what the server adds: a site's look to the
// loader, and its profile to an open widget.
const MOST_BEFORE_CLICK = 5_600 - 100;
const MOST_WHEN_OPEN = 88_000 - 800;

/** @param {string | Buffer} content */
const digest = (content) => createHash("sha256").update(content).digest("hex").slice(0, 10);

/** @param {string} code */
async function shrink(code) {
  const options = { module: true, compress: { passes: 3 }, format: { comments: false } };
  return (await minify(code, { ecma: 2020, ...options })).code ?? "";
}

/**
 * A running debug server never sees half a file, and cargo rebuilds the server only for a real change.
 * @param {string} name
 * @param {string | Buffer} content
 */
function write(name, content) {
  if (existsSync(`dist/${name}`) && readFileSync(`dist/${name}`).equals(Buffer.from(content))) return;
  writeFileSync(`dist/${name}.part`, content);
  renameSync(`dist/${name}.part`, `dist/${name}`);
}

/**
 * @param {string} name
 * @param {string | Buffer} content
 * @returns {number} its size with brotli
 */
function publish(name, content) {
  const brotli = brotliCompressSync(content);
  write(name, content);
  write(`${name}.br`, brotli);
  write(`${name}.gz`, gzipSync(content, { level: 9 }));
  console.log(`${name.padEnd(24)}${String(brotli.length).padStart(7)} bytes with brotli`);
  return brotli.length;
}

/**
 * @param {string} what
 * @param {number} bytes
 * @param {number} most
 */
function judge(what, bytes, most) {
  console.log(`${what.padEnd(24)}${String(bytes).padStart(7)} of at most ${most}`);
  if (bytes > most) complain(`the download ${what} is ${bytes - most} bytes over its limit`);
}

const [folder = "", sources = ""] = process.argv.slice(2);
const { wasm, names } = optimise(folder);
const glue = glueFactory(folder, names);
const WASM_MARK = digest(wasm);
const app = await shrink(await bundle("app.ts", { constants: { WASM_MARK }, glue }));
const tools = await shrink(await bundle("tools.ts", { constants: {} }));
const VERSION = digest(app + tools);
const loader = await shrink(await bundle("script.ts", { constants: { VERSION } }));

// The server puts a site's look in place of the last argument.
const beforeClick = publish("widget.js", `(WEBNAV_LOOK=>{"use strict";${loader}})({})`);
const afterClick = publish("app.js", app) + publish("app.wasm", mark(wasm, WASM_MARK));
publish("tools.js", tools);
write("version", VERSION);
// This goes last, because it tells widget.sh that the folder is complete.
write("sources", sources);
judge("before the first click", beforeClick, MOST_BEFORE_CLICK);
judge("when open", beforeClick + afterClick, MOST_WHEN_OPEN);
