// Runs the real widget in the Appearance page's frame, dressed from the form beside it.

const PAUSE_MS = 200;
const site = document.body.dataset.site ?? "";
const form = /** @type {HTMLFormElement} */ (parent.document.getElementById("appearance"));
const language = /** @type {HTMLSelectElement} */ (parent.document.getElementById("field-preview_lang"));
const problem = /** @type {HTMLElement} */ (parent.document.getElementById("preview-problem"));
const send = window.fetch;

let profile = "";
let edits = 0;

// The widget names its site by the page's origin, which here is the dashboard's. So its requests are put in
// the shop's name, and the profile that it gets is the unsaved one.
window.fetch = async (input, options) => {
  const request = new Request(input, options);
  if (new URL(request.url).pathname === "/v1/site") return new Response(profile);
  if (request.method !== "POST") return send(request);
  const body = JSON.stringify({ ...(await request.json()), site });
  return send(request.url, { method: "POST", body, signal: request.signal });
};

// Every site's preview has the dashboard's origin, so the browser's own storage would carry a conversation or
// a draft from one to another. This one is emptied at each edit, which brings the greeting and starters back.
/** @type {Map<string, string>} */
const stored = new Map();
const storage = {
  getItem: (/** @type {string} */ key) => stored.get(key) ?? null,
  setItem: stored.set.bind(stored),
  removeItem: stored.delete.bind(stored),
};
for (const name of ["localStorage", "sessionStorage"]) Object.defineProperty(window, name, { value: storage });

function mount() {
  window.WebnavWidget?.destroy();
  stored.clear();
  const tag = document.createElement("script");
  tag.src = "/widget.js";
  Object.assign(tag.dataset, { mode: "inline", target: "body", baseUrl: site, lang: language.value });
  return new Promise((resolve) => {
    tag.onload = tag.onerror = resolve;
    document.head.append(tag);
  }).then(() => tag.remove());
}

/** @param {number} edit */
async function refresh(edit) {
  if (edit !== edits) return;
  const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, `${value}`]));
  body.set("preview_lang", language.value);
  /** @type {{ profile?: object, problem?: string }} */
  const answer = await send(location.href, { method: "POST", body })
    .then((response) => response.json())
    .catch(() => ({ problem: "The preview cannot be updated. You may be offline or signed out." }));
  if (edit !== edits) return;
  problem.textContent = answer.problem ?? "";
  problem.hidden = !answer.problem;
  if (!answer.profile || JSON.stringify(answer.profile) === profile) return;
  profile = JSON.stringify(answer.profile);
  await mount();
}

let refreshing = refresh(edits);
parent.document.addEventListener("input", () => {
  const edit = ++edits;
  setTimeout(() => (refreshing = refreshing.then(() => refresh(edit))), PAUSE_MS);
});
