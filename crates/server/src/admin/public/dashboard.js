// Conveniences for the dashboard. Every form also works without them.
//
// data-copy="TEXT"     on a button: copies the text.
// data-confirm="TEXT"  on a form or its button: asks before sending.
// data-enter-sends     on a textarea: Enter sends its form, and Shift+Enter starts a line.
// data-picks="ID"      on a colour picker: keeps it equal to that text box.
// data-poll="URL"      on an element: keeps its content equal to the HTML at that address.

const POLL_MS = 2000;
const COPIED_MS = 1500;
const localTime = new Intl.DateTimeFormat("en", {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});

/** @param {ParentNode} root */
function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    const date = new Date(time.dateTime);
    time.title = date.toString();
    time.textContent = localTime.format(date);
  }
}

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

/** @param {HTMLElement} region */
async function poll(region) {
  let shown = "";
  region.scrollTop = region.scrollHeight;
  while (region.isConnected) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (document.hidden) continue;
    const response = await fetch(region.dataset.poll ?? "").catch(() => null);
    // The session has ended. Staying here keeps whatever is being typed.
    if (response?.redirected) return region.replaceChildren("You are signed out. Reload the page to sign in.");
    const html = response?.ok ? await response.text().catch(() => shown) : shown;
    if (html === shown) continue;
    const wasAtEnd = region.scrollHeight - region.scrollTop - region.clientHeight < 40;
    region.innerHTML = shown = html;
    showLocalTimes(region);
    if (wasAtEnd) region.scrollTop = region.scrollHeight;
  }
}

document.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLElement && target.dataset.copy) void copy(target);
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? /** @type {HTMLElement} */ (event.target).dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (!(target instanceof HTMLTextAreaElement) || !("enterSends" in target.dataset)) return;
  // Safari ends a composition before the Enter that confirms it, and tells only by keyCode.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  target.form?.requestSubmit();
});

for (const picker of document.querySelectorAll("input")) {
  const box = picker.dataset.picks && document.getElementById(picker.dataset.picks);
  if (!(box instanceof HTMLInputElement)) continue;
  picker.addEventListener("input", () => (box.value = picker.value));
  box.addEventListener("input", () => /^#[\da-f]{6}$/i.test(box.value) && (picker.value = box.value));
}

showLocalTimes(document);
for (const region of document.querySelectorAll("[data-poll]")) void poll(/** @type {HTMLElement} */ (region));

// On a phone the navigation is a strip that scrolls sideways.
const current = document.querySelector(".side [aria-current]");
if (current instanceof HTMLElement) current.parentElement?.scrollTo(current.offsetLeft - innerWidth / 3, 0);
