// Conveniences for the dashboard. Every form also works without them.
//
// data-copy="TEXT"     on a button: copies the text.
// data-picks="ID"      on a colour picker: keeps it equal to that text box.

import { keepDrafts } from "./drafts.js";
import { goLive } from "./live.js";
import { takeReplies } from "./reply.js";
import { guardForms } from "./sending.js";

const COPIED_MS = 1500;

/** @param {HTMLElement} button */
async function copy(button) {
  try {
    await navigator.clipboard.writeText(button.dataset.copy ?? "");
    button.textContent = "Copied";
  } catch {
    // Plain HTTP has no clipboard, so the text is left ready for the keyboard.
    getSelection()?.selectAllChildren(button.previousElementSibling ?? button);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), COPIED_MS);
}

document.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLElement && target.dataset.copy) void copy(target);
});

for (const picker of document.querySelectorAll("input")) {
  const box = picker.dataset.picks && document.getElementById(picker.dataset.picks);
  if (!(box instanceof HTMLInputElement)) continue;
  picker.addEventListener("input", () => (box.value = picker.value));
  box.addEventListener("input", () => /^#[\da-f]{6}$/i.test(box.value) && (picker.value = box.value));
}

// The pages for signing in have no session to check, and nothing to keep.
if (document.querySelector(".frame")) {
  keepDrafts();
  guardForms();
  takeReplies();
  goLive();
}

// On a phone the navigation is a strip that scrolls sideways.
const current = document.querySelector(".side [aria-current]");
if (current instanceof HTMLElement) current.parentElement?.scrollTo(current.offsetLeft - innerWidth / 3, 0);
