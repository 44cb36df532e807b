// Optimises the wasm, and rewrites wasm-bindgen's glue to match.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

/**
 * @param {string} folder wasm-bindgen's output for the `bundler` target
 * @returns {{ wasm: Buffer, glue: string }} the glue as the module `webnav:glue` of www/build.d.ts
 */
export function optimise(folder) {
  const output = `${folder}/optimised.wasm`;
  const report = execFileSync(process.execPath, [
    createRequire(import.meta.url).resolve("binaryen/bin/wasm-opt"),
    `${folder}/widget_bg.wasm`,
    `--output=${output}`,
    "--strip-debug",
    "--strip-producers",
    "--strip-target-features",
    // Rust's stack lies first and grows downwards, so only an overflow reaches the first kilobyte.
    "--low-memory-unused",
    "--flatten",
    "--rereloop",
    "-Oz",
    "-Oz",
    // Instances of one generic function end up side by side, where they compress best.
    "--reorder-functions-by-name",
    "--minify-imports-and-exports-and-modules",
  ]);
  /** @type {{ imports: [string, string, string][], exports: [string, string][] }} */
  const names = JSON.parse(report.toString());
  const short = new Map(names.exports);
  const entries = names.exports.filter(([name]) => name == "start" || name.includes("invoke"));

  // Classes whose exports link.sh left out.
  const body = readFileSync(`${folder}/widget_bg.js`, "utf8")
    .replace(/^export class IntoUnderlying[^]*?^}\n.*\n/gm, "")
    .replace(/^const IntoUnderlying\w+Finalization .*\n.*\n.*\n/gm, "")
    .replace(/^export /gm, "")
    .replace(/\bwasm\.(\w+)/g, (whole, name) => (short.has(name) ? `wasm.${short.get(name)}` : whole));
  const glue = `export default function () {
    ${body}
    return {
      imports: { a: { ${names.imports.map(([, name, minified]) => `${minified}: ${name}`).join()} } },
      entries: ${JSON.stringify(entries.map(([, minified]) => minified))},
      start(exports, shell) {
        __wbg_set_wasm(exports);
        wasm.${short.get("__wbindgen_start")}();
        return start(shell);
      },
    };
  }`;
  return { wasm: readFileSync(output), glue };
}

/**
 * Appends an empty custom section, by which the glue knows its own wasm.
 * @param {Buffer} wasm
 * @param {string} name of fewer than 127 ASCII characters
 */
export const mark = (wasm, name) =>
  Buffer.concat([wasm, Buffer.from([0, name.length + 1, name.length]), Buffer.from(name)]);
