// What the benchmarks need in order to run a server with the encoder.

import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MINUTES = 20;
export const METRICS_TOKEN = randomUUID();

/** Each way of understanding, with its WEBNAV_ENCODER. An empty one is the default model. */
export const MODES = { "With the encoder": process.env.WEBNAV_ENCODER ?? "", "Words alone": "off" };

const vectors = mkdtempSync(join(tmpdir(), "webnav-vectors-"));
process.on("exit", () => rmSync(vectors, { recursive: true, force: true }));

/** Lets the servers of one run share their vectors, so that only the first makes those of the topics. */
export function shareVectors(dataFolder) {
  mkdirSync(dataFolder, { recursive: true });
  symlinkSync(vectors, join(dataFolder, "vectors"));
}

export async function counter(server, name) {
  const headers = { authorization: `Bearer ${METRICS_TOKEN}` };
  const metrics = await (await fetch(`${server}/metrics`, { headers })).text();
  return Number(metrics.match(new RegExp(`^webnav_${name}_total (\\d+)`, "m"))[1]);
}

/** Calls `search` until the encoder has answered it, which may take a download. */
export async function untilEncoderAnswers(server, search) {
  for (let waited = 0; waited < PATIENCE_MINUTES * 60; waited++) {
    await search();
    if ((await counter(server, "searches_by_meaning")) > 0) return;
    await sleep(1000);
  }
  throw new Error("the encoder did not become ready: run `webnav demo` to see why");
}
