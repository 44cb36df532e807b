// Bundles an entry in www/, with the constants and modules that www/build.d.ts declares.
import { readFileSync } from "node:fs";
import { build, transform } from "esbuild";

const BROWSERS = ["chrome111", "firefox115", "safari16.4"];

/**
 * The loader names its buttons and reports failure by itself. Of these strings, only the first two are
 * ever met before the server has answered, so only they come in every language.
 */
function earlyStrings() {
  /** @type {Record<string, Record<string, string>>} */
  const all = JSON.parse(readFileSync("www/locales/widget.json", "utf8"));
  /** @type {Record<string, string>} */
  const codes = { "zh-Hant": "zht", "zh-Hans": "zh" };
  /** @param {string} key */
  const everyLanguage = (key) =>
    Object.fromEntries(Object.entries(all[key] ?? {}).map(([tag, text]) => [codes[tag] ?? tag, text]));
  return Object.fromEntries([
    ...["open", "unavailable"].map((key) => [key, everyLanguage(key)]),
    ...["close", "send", "message"].map((key) => [key, { en: all[key]?.en }]),
  ]);
}

/**
 * @param {string} entry
 * @param {{ constants: Record<string, string>, glue?: string }} given
 */
export async function bundle(entry, { constants, glue }) {
  const values = Object.entries({ ...constants, EARLY_STRINGS: earlyStrings() });
  const result = await build({
    entryPoints: [`www/${entry}`],
    bundle: true,
    write: false,
    format: "esm",
    target: BROWSERS,
    charset: "utf8",
    define: Object.fromEntries(values.map(([name, value]) => [name, JSON.stringify(value)])),
    plugins: [
      {
        name: "webnav",
        setup({ onLoad, onResolve }) {
          onResolve({ filter: /^webnav:glue$/ }, ({ path }) => ({ path, namespace: "glue" }));
          onLoad({ filter: /^/, namespace: "glue" }, () => ({ contents: glue }));
          onLoad({ filter: /\.css$/ }, async ({ path }) => {
            const css = await transform(readFileSync(path), {
              loader: "css",
              minify: true,
              target: BROWSERS,
            });
            return { contents: css.code.trim(), loader: "text" };
          });
        },
      },
    ],
  });
  return result.outputFiles.map((file) => file.text).join("");
}
