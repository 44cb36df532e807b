// The reply box. It empties at once, so that the next message can be typed while one is on its way.

import { saveDraft } from "./drafts.js";
import { sendInPlace } from "./sending.js";

/** Messages that the server does not have yet, in order. @type {string[]} */
const unsent = [];
/** A message that is sent again keeps its id, in case the first try did arrive. */
let last = { text: "", id: "" };

/** @param {string} typed */
const withUnsent = (typed) => [...unsent, typed].filter(Boolean).join("\n");

/**
 * @param {HTMLFormElement} form
 * @param {HTMLTextAreaElement} box
 */
async function sendUnsent(form, box) {
  while (unsent.length) {
    const [text] = unsent;
    if (last.text !== text) last = { text, id: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    if (await sendInPlace(form, last)) {
      unsent.shift();
      last = { text: "", id: "" };
    } else {
      box.value = withUnsent(box.value);
      unsent.length = 0;
    }
    saveDraft(form, withUnsent);
  }
}

export function takeReplies() {
  const form = document.getElementById("reply");
  const box = form?.querySelector("textarea");
  if (!(form instanceof HTMLFormElement) || !box) return;
  form.addEventListener("input", (event) => {
    event.stopPropagation();
    saveDraft(form, withUnsent);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const text = box.value.trim();
    box.value = "";
    box.focus();
    if (text && unsent.push(text) === 1) void sendUnsent(form, box);
  });
  box.addEventListener("keydown", (event) => {
    // Safari ends a composition before the Enter that confirms it, and tells only by keyCode.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    form.requestSubmit();
  });
}
