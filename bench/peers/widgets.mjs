// Deep Chat and @n8n/chat: their files, how a page embeds them, and the backend that each expects.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const N8N = "@n8n/chat@1.37.0";
const N8N_SHA512 = "V1EQxDp/+rW6o/5OZgbwDfgPJXG8Jrn3TIdq7Z/26QTP90Uo3g2gv8CMnaQcphdTQVR+K06X34DOCRHXa8Tqnw==";

const installed = (path) => fileURLToPath(new URL(`../node_modules/${path}`, import.meta.url));

/** `npm install` cannot resolve one of @n8n/chat's dependencies. Its bundle needs none, so we only unpack it. */
function unpackN8n() {
  const cwd = installed(`.${N8N.replace("/", "-")}`);
  if (!existsSync(`${cwd}/package`)) {
    mkdirSync(cwd, { recursive: true });
    const archive = execFileSync("npm", ["pack", "--silent", N8N], { cwd, encoding: "utf8" }).trim();
    const digest = createHash("sha512").update(readFileSync(`${cwd}/${archive}`)).digest("base64");
    if (digest != N8N_SHA512) throw new Error(`${N8N} does not have its pinned checksum`);
    execFileSync("tar", ["-xzf", archive], { cwd });
  }
  return `${cwd}/package/dist`;
}

const button = (onClick) => `<button id="open" style="position:fixed;right:20px;bottom:20px;width:56px;height:56px">Chat</button>
  <script type="module">document.querySelector("#open").onclick = async () => { ${onClick} };</script>`;

// Setting a font keeps Deep Chat from fetching one from Google. On a busy machine Deep Chat renders twice and
// replaces its text box, so we wait for that before we focus the box.
const showDeepChat = (query, stream) => `
  const chat = document.createElement("deep-chat");
  chat.style.cssText = "position:fixed;right:20px;bottom:20px;width:400px;height:700px;font-family:system-ui";
  chat.connect = { url: "/deep-chat/chat${query}", stream: ${stream} };
  const focus = () => (chat._waitingToRender_ ? setTimeout(focus) : chat.focusInput());
  chat.onComponentRender = focus;
  document.body.append(chat);`;

const createN8n = (query) => `createChat({ webhookUrl: "/n8n/chat${query}", enableStreaming: true, loadPreviousSession: false });`;
const N8N_SIZE = "<style>html:root { --chat--window--width: 400px; --chat--window--height: 700px }</style>";

const lazyDeepChat = (query, stream) => button(`await import("/deep-chat/deepChat.bundle.js"); ${showDeepChat(query, stream)}`);

const lazyN8n = (query) =>
  N8N_SIZE +
  button(`
    const sheet = Object.assign(document.createElement("link"), { rel: "stylesheet", href: "/n8n/style.css" });
    const styled = new Promise((loaded) => (document.head.appendChild(sheet).onload = loaded));
    const [{ createChat }] = await Promise.all([import("/n8n/chat.bundle.es.js"), styled]);
    ${createN8n(query)}
    document.querySelector(".chat-window-toggle").click();
    setTimeout(() => document.querySelector("#n8n-chat textarea").focus());`);

/**
 * `documented` loads the widget with the page, `lazy` on the click, and `tuned` is `lazy` with all that we
 * know to make its streaming cheaper. `wire` is how its backend frames a reply.
 */
export const peers = [
  {
    name: "Deep Chat",
    path: "deep-chat",
    folder: installed("deep-chat/dist"),
    pages: {
      documented: `<script type="module" src="/deep-chat/deepChat.bundle.js"></script>${button(showDeepChat("", true))}`,
      lazy: lazyDeepChat("", true),
      tuned: lazyDeepChat("?gather", "{ partialRender: true }"),
    },
    host: "deep-chat",
    log: "#messages",
    wire: { type: "text/event-stream", begin: "", text: (text) => `data: ${JSON.stringify({ text })}\n\n`, end: "" },
  },
  {
    name: "n8n",
    path: "n8n",
    folder: unpackN8n(),
    pages: {
      documented: `<link href="/n8n/style.css" rel="stylesheet">${N8N_SIZE}
        <script type="module">import { createChat } from "/n8n/chat.bundle.es.js"; ${createN8n("")}</script>`,
      lazy: lazyN8n(""),
      tuned: lazyN8n("?gather"),
    },
    host: "#n8n-chat",
    log: ".chat-messages-list",
    wire: {
      type: "application/json",
      begin: '{"type":"begin"}\n',
      text: (content) => `${JSON.stringify({ type: "item", content })}\n`,
      end: '{"type":"end"}\n',
    },
  },
];
