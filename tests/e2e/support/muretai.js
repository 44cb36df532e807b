// Checks us against muretai's own code: its site checker, and a visitor that signs and verifies with that code.
import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expect } from "@playwright/test";

const root = pathToFileURL(createRequire(import.meta.url).resolve("@muretai/agent-site-checker/package.json"));
export const seam = await import(new URL("src/seam.mjs", root));

/** The checker's report. Without `--no-dns` it would ask an outside resolver. */
export function checkSite(url) {
  const words = [fileURLToPath(new URL("bin/agent-site-checker.mjs", root)), "--allow-private", "--no-dns", "--json", url];
  return new Promise((resolve) => execFile(process.execPath, words, (_, printed) => resolve(printed))).then(JSON.parse);
}

/** Makes the record in which a DID names another key to sign for it, as a new muretai node does. */
function delegate(ownerSeed, seed) {
  const rootDid = seam.didFromSeedHex(ownerSeed);
  const blanks = Object.fromEntries(["rootNextHash", "opNextHash", "encPub", "encNextHash", "encPubPqHash", "guardiansHash"].map((name) => [name, ""]));
  const keys = { rootDid, rootKey: seam.publicKeyHexFromDid(rootDid), opDid: seam.didFromSeedHex(seed), revokedOps: [] };
  const record = { typ: "muretai/keystate/1", epoch: 0, ...keys, ...blanks, notBefore: 0, notAfter: null, ts: Date.now() / 1000 };
  record.sig = seam.signBytes(ownerSeed, seam.canonicalBytes(record)).toString("base64");
  expect(seam.resolveOpDid(rootDid, record, record.ts)).toBe(record.opDid);
  return record;
}

/** Trusts only the signed card on the shop's origin, and checks the signature of every reply. */
export async function visitor(shop, { delegates } = {}) {
  const card = seam.verifyCardEnvelope(await (await fetch(shop + seam.AGENT_CARD_SIG_PATH)).json());
  expect(new URL(card.url).origin).toBe(shop);
  const seed = seam.newSeedHex();
  const ownerSeed = delegates ? seam.newSeedHex() : seed;
  const keystate = delegates ? delegate(ownerSeed, seed) : undefined;
  const [from, contextId] = [seam.didFromSeedHex(ownerSeed), seam.newId()];
  return {
    did: from,
    async say(text) {
      const [messageId, timestamp, to] = [seam.newId(), Math.floor(Date.now() / 1000), card.did];
      const sig = seam.signEnvelope(seed, { contextId, from, messageId, text, timestamp, to });
      const parts = [{ kind: "text", text }];
      const message = { kind: "message", role: "user", messageId, contextId, parts, metadata: { from, to, timestamp, sig, keystate } };
      const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "message/send", params: { message } });
      const { result, error } = await (await fetch(card.url, { method: "POST", body })).json();
      expect(error).toBeUndefined();
      const reply = { ...result.metadata, contextId: result.contextId, messageId: result.messageId, text: result.parts[0].text };
      expect(seam.verifyEnvelope(reply, { recipientDid: from })).toBe(true);
      expect(reply).toMatchObject({ from: card.did, contextId, replyTo: messageId });
      return reply.text;
    },
  };
}
