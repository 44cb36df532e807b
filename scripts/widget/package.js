// Builds the npm package's files. They fetch the wasm from the merchant's server, so this needs no Rust.
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { bundle } from "./bundle.js";

mkdirSync("dist", { recursive: true });
// The server answers a version that it does not know with its own.
writeFileSync("dist/index.js", await bundle("index.ts", { constants: { VERSION: "current" } }));
copyFileSync("www/api.d.ts", "dist/index.d.ts");
