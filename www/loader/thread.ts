// Asks whether a reply from the shop's staff waits. Only a browser that has an open thread ever asks.

/** The part of the wasm's `Record` that matters here. */
interface Stored {
  conversation: string;
  live?: boolean;
}

const stored = (key: string): Stored[] => JSON.parse(localStorage.getItem(key)!) ?? [];

/** Resolves to the words that announce a waiting reply, if there is one. It rejects where storage is forbidden. */
export async function findReply(server: string, key: string): Promise<string | undefined> {
  const conversation = stored(key).find((record) => record.live)?.conversation;
  if (!conversation) return;
  const body = JSON.stringify({ site: location.origin, conversation });
  const { open, notice, code } = await (await fetch(`${server}/v1/thread`, { method: "POST", body })).json();
  if (open === false || code == "NO_CONVERSATION") {
    const records = stored(key);
    for (const record of records) if (record.conversation == conversation) delete record.live;
    localStorage.setItem(key, JSON.stringify(records));
  }
  return notice;
}
