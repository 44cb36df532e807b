// Turns wasm-bindgen's glue into the module `webnav:glue` of www/build.d.ts.
//
// The lock files fix the versions of wasm-bindgen and wasm-opt, so a surprise here always fails the build.
import assert from "node:assert";
import { readFileSync } from "node:fs";

/**
 * @param {string} code
 * @param {RegExp} pattern
 * @param {(whole: string, name: string) => string} replace
 */
function rewrite(code, pattern, replace) {
  assert(code.search(pattern) >= 0, `wasm-bindgen's glue no longer matches ${pattern}`);
  return code.replace(pattern, replace);
}

/**
 * @param {string} folder wasm-bindgen's output for the `bundler` target
 * @param {import("./wasm.js").Names} names
 */
export function glueFactory(folder, names) {
  const shortNames = new Map(names.exports);
  /** @param {string} name */
  const short = (name) => shortNames.get(name) ?? assert.fail(`the wasm does not export ${name}`);

  let body = readFileSync(`${folder}/widget_bg.js`, "utf8");
  assert(
    !/\.innerHTML\b/.test(body),
    "A view has a nested element that is wholly static. Leptos builds those through innerHTML, which " +
      "Trusted Types forbid. Give the element a component of its own.",
  );
  // These classes wrap the exports that link.sh leaves out.
  body = rewrite(body, /^export class IntoUnderlying[^]*?^}\n.*\n/gm, () => "");
  body = rewrite(body, /^const IntoUnderlying\w+Finalization .*\n.*\n.*\n/gm, () => "");
  body = rewrite(body, /^export /gm, () => "");
  body = rewrite(body, /\bwasm\.(\w+)/g, (_, name) => `wasm.${short(name)}`);

  // Every export runs the widget's own code, apart from the memory and wasm-bindgen's helpers.
  const entries = names.exports.filter(([name]) => !/^(memory$|__wbindgen_|__externref_)/.test(name));
  return `export default function () {
    ${body}
    return {
      imports: { a: { ${names.imports.map(([, name, minified]) => `${minified}: ${name}`).join()} } },
      entries: ${JSON.stringify(entries.map(([, minified]) => minified))},
      start(exports, shell) {
        __wbg_set_wasm(exports);
        wasm.${short("__wbindgen_start")}();
        return start(shell);
      },
    };
  }`;
}
