// What scripts/widget/bundle.js provides.

declare module "*.css" {
  const text: string;
  export default text;
}

/** wasm-bindgen's glue as a factory, so that each mounted widget has an instance of its own. */
declare module "webnav:glue" {
  export default function glue(): {
    imports: WebAssembly.Imports;
    /** The exports through which a call or an event enters the wasm. */
    entries: string[];
    start(exports: object, shell: import("./shell.d.ts").Shell): import("./shell.d.ts").App | undefined;
  };
}

/** Names the script and the wasm that belong to this loader. */
declare const VERSION: string;

/** The name of a custom section in the wasm that the glue was made for. */
declare const WASM_MARK: string;

/** The strings that are needed before the server has answered, or when it does not. */
declare const EARLY_STRINGS: Record<string, Record<string, string>>;
