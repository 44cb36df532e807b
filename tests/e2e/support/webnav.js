// The real server, in a folder and on ports of its own.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

const BINARY = resolve(process.env.WEBNAV_BIN ?? "target/debug/webnav");

export async function startWebnav(command, variables = {}) {
  const data = await mkdtemp(join(tmpdir(), "webnav-e2e-"));
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("WEBNAV_"));
  const own = { WEBNAV_LISTEN: "127.0.0.1:0", WEBNAV_DATA_DIR: data, WEBNAV_RATE_LIMITS: "off", WEBNAV_ENCODER: "off" };
  const env = { ...Object.fromEntries(inherited), ...own, ...variables };
  const child = spawn(BINARY, command, { env, cwd: data });
  const exited = once(child, "exit");
  let printed = "";
  const address = (name) => printed.match(new RegExp(`^${name}: +(\\S+)\\n`, "m"))?.[1];
  await new Promise((ready, failed) => {
    const hear = (chunk) => {
      printed += chunk;
      if (address(command[0] == "demo" ? "Shop" : "Server")) ready();
    };
    child.stdout.on("data", hear);
    child.stderr.on("data", hear);
    exited.then(() => failed(new Error(`${BINARY} ended:\n${printed}`)), failed);
  });
  return {
    pid: child.pid,
    url: address("Server"),
    shop: address("Shop"),
    data,
    setUpLink: address("Set up"),
    run: (...words) => promisify(execFile)(BINARY, words, { env }),
    async stop() {
      child.kill("SIGKILL");
      await exited;
      await rm(data, { recursive: true });
    },
  };
}
