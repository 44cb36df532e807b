// Makes wasm-bindgen's wasm smaller.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import binaryen from "binaryen";
import { complain } from "./complain.js";

/**
 * The short names that wasm-opt gave: `[module, name, short]` and `[name, short]`.
 * @typedef {{ imports: [string, string, string][], exports: [string, string][] }} Names
 */

/**
 * serde can print a float in the text of an error. The widget never reads that text, so the function that
 * formats floats becomes one that writes nothing, and wasm-opt removes all that it called.
 * @param {Buffer} wasm
 */
function withoutFloatFormatting(wasm) {
  const module = binaryen.readBinary(wasm);
  const functions = Array.from({ length: module.getNumFunctions() }, (_, n) => module.getFunctionByIndex(n));
  const formatters = functions.filter((ref) => {
    const { name, results } = binaryen.getFunctionInfo(ref);
    return name.includes("float_to_decimal_common") && results == binaryen.i32;
  });
  if (!formatters.length) complain("the wasm has no float_to_decimal_common to remove; see wasm.js");
  // Zero is `Ok(())`. Binaryen's types leave out this setter.
  const { Function } = /** @type {any} */ (binaryen);
  for (const ref of formatters) Function.setBody(ref, module.i32.const(0));
  return module.emitBinary();
}

/**
 * @param {string} folder wasm-bindgen's output
 * @returns {{ wasm: Buffer, names: Names }}
 */
export function optimise(folder) {
  const file = `${folder}/optimised.wasm`;
  writeFileSync(file, withoutFloatFormatting(readFileSync(`${folder}/widget_bg.wasm`)));
  const report = execFileSync(process.execPath, [
    createRequire(import.meta.url).resolve("binaryen/bin/wasm-opt"),
    file,
    `--output=${file}`,
    "--strip-debug",
    "--strip-producers",
    "--strip-target-features",
    "-Oz",
    "-Oz",
    "--minify-imports-and-exports-and-modules",
  ]);
  /** @type {Names} */
  const names = JSON.parse(report.toString());
  if (names.exports.some(([name]) => /intounderlying/i.test(name))) {
    complain("the wasm still has the exports of wasm-streams; see link.sh");
  }
  return { wasm: readFileSync(file), names };
}

/**
 * Appends an empty custom section, by which the glue knows its own wasm.
 * @param {Buffer} wasm
 * @param {string} name of fewer than 127 ASCII characters
 */
export const mark = (wasm, name) =>
  Buffer.concat([wasm, Buffer.from([0, name.length + 1, name.length]), Buffer.from(name)]);
