// Sends a form only once the server is known to answer and the session to be alive.
//
// data-confirm="TEXT"  on a form or its button: asks before sending.
// data-in-place        on a button: sends without leaving the page, and then refreshes the live regions.

import { noteSent, saveDraft } from "./drafts.js";
import { refresh } from "./live.js";
import { OFFLINE, report, signInUrl } from "./status.js";

/**
 * Gives the form the token of the present session, which may have begun in another tab.
 * @param {HTMLFormElement} form
 * @returns {Promise<"ready" | "signed out" | "offline">}
 */
async function renewToken(form) {
  try {
    const response = await fetch("/admin/token");
    if (response.redirected) return "signed out";
    if (!response.ok) return "offline";
    form.csrf.value = await response.text();
    return "ready";
  } catch {
    return "offline";
  }
}

/**
 * Posts a form's fields, with `changes`, and stays on the page. False if that failed; a notice then says why.
 * @param {HTMLFormElement} form
 * @param {Record<string, string>} changes
 */
export async function sendInPlace(form, changes) {
  const session = await renewToken(form);
  const body = new URLSearchParams({ .../** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form))), ...changes });
  const response = session === "ready" ? await fetch(form.action, { method: "POST", body }).catch(() => null) : null;
  if (session === "signed out" || response?.url.includes("/admin/sign-in")) {
    report("form", "Not sent, because you are signed out.", { offerSignIn: true });
    return false;
  }
  if (!response?.ok) {
    const page = new DOMParser().parseFromString((await response?.text().catch(() => "")) ?? "", "text/html");
    report("form", `Not sent. ${page.querySelector('[role="alert"], .alone p')?.textContent ?? OFFLINE}`);
    return false;
  }
  report("form", "");
  void refresh();
  return true;
}

export function guardForms() {
  /** @type {HTMLFormElement | null} */
  let checked = null;
  let isChecking = false;
  document.addEventListener("submit", async (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    const button = /** @type {HTMLButtonElement | null} */ (event.submitter);
    if (form.method !== "post" || form === checked || event.defaultPrevented) return;
    event.preventDefault();
    const question = button?.dataset.confirm ?? form.dataset.confirm;
    if (isChecking || (question && !confirm(question))) return;
    if (button && "inPlace" in button.dataset) return sendInPlace(form, { [button.name]: button.value });
    saveDraft(form);
    isChecking = true;
    const session = await renewToken(form);
    isChecking = false;
    if (session === "offline") return report("form", `Not sent. ${OFFLINE} What you typed is kept.`);
    if (session === "signed out") return location.assign(signInUrl());
    noteSent(form);
    checked = form;
    form.requestSubmit(button);
    checked = null;
  });
}
