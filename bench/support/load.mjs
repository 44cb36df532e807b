// Shoppers for the server benchmarks.
import { Agent, request } from "node:http";
import { SITE } from "./contestants.mjs";

const agent = new Agent({ keepAlive: true, maxFreeSockets: 64 });

/** Posts JSON and resolves to the whole reply. `onChunk` sees each piece as it arrives. */
export function post(url, body, onChunk = () => {}) {
  return new Promise((resolve, reject) => {
    const sent = request(url, { method: "POST", agent, timeout: 120_000 }, (response) => {
      let reply = "";
      response.setEncoding("utf8").on("data", (chunk) => (onChunk(chunk), (reply += chunk)));
      response.on("error", reject);
      response.on("end", () => (response.statusCode == 200 ? resolve(reply) : reject(new Error(`${response.statusCode} ${reply}`))));
    });
    sent.on("error", reject).on("timeout", () => sent.destroy(new Error("no reply in two minutes")));
    sent.end(JSON.stringify(body));
  });
}

/** One turn in a new conversation. It counts only if the reply ran to its last token. */
export async function turn(server, text, onChunk) {
  const reply = await post(`${server.url}/v1/chat`, { site: SITE, text, id: crypto.randomUUID() }, onChunk);
  const isWhole = reply.includes("END") && (!text.includes("track") || reply.includes("PX123456789"));
  if (!isWhole) throw new Error(`the reply is not whole: ${reply.slice(-400)}`);
  return reply;
}

/** Runs `step` in `width` lanes until `more` says no, and resolves to the number of steps. */
export async function inLanes(width, more, step) {
  let started = 0;
  const lane = async () => {
    while (more(started)) await step(started++);
  };
  await Promise.all(Array.from({ length: width }, lane));
  return started;
}
