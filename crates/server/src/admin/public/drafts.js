// Keeps what is typed into a form until the server has it, so that no reload, sign-in or lost connection
// takes it away. Drafts stay in this tab's sessionStorage, and go when someone signs out.
//
// data-never-kept around a field: it is never kept.

const PREFIX = "webnav-draft:";
/** Holds the key of the draft whose form is on its way. */
const SENT = "webnav-sent";
const FIELDS = `:is(textarea, select, input:not([type="hidden"], [type="password"], [type="file"]))[name]:not([data-never-kept] *)`;

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */

/**
 * Storage may be forbidden or full. The dashboard then works without it.
 * @template Result
 * @param {(store: Storage) => Result} use
 */
function storage(use) {
  try {
    return use(sessionStorage);
  } catch {}
}

/** @param {HTMLFormElement} form */
const fieldsOf = (form) => /** @type {Field[]} */ ([...form.querySelectorAll(FIELDS)]);

/** @param {Field} field @returns {field is HTMLInputElement} */
const isTicked = (field) => field.type === "checkbox" || field.type === "radio";

/**
 * Each field with a name that tells it from the others of its form.
 * @param {HTMLFormElement} form
 * @returns {[string, Field][]}
 */
function named(form) {
  const fields = fieldsOf(form);
  const place = (/** @type {Field} */ field) => fields.filter(({ name }) => name === field.name).indexOf(field);
  return fields.map((field) => [`${field.name}=${isTicked(field) ? field.value : place(field)}`, field]);
}

/** @param {Field} field */
const stateOf = (field) => (isTicked(field) ? field.checked : field.value);

/** @param {HTMLFormElement} form */
function keyOf(form) {
  return `${PREFIX}${form.getAttribute("action")}${location.search} ${fieldsOf(form)[0]?.name}`;
}

/**
 * @param {HTMLFormElement} form
 * @param {(text: string) => string} [amend] changes each text before it is kept
 */
export function saveDraft(form, amend = (text) => text) {
  const states = named(form).map(([name, field]) => [name, isTicked(field) ? field.checked : amend(field.value)]);
  if (states.length) storage((store) => store.setItem(keyOf(form), JSON.stringify(Object.fromEntries(states))));
}

/**
 * The draft goes once the next page of the dashboard has loaded, which then holds what was typed.
 * @param {HTMLFormElement} form
 */
export function noteSent(form) {
  storage((store) => (form.matches(".sign-out") ? store.clear() : store.setItem(SENT, keyOf(form))));
}

/** @param {HTMLFormElement} form */
function restore(form) {
  const draft = JSON.parse(storage((store) => store.getItem(keyOf(form))) ?? "{}");
  const changed = named(form).filter(([name, field]) => name in draft && draft[name] !== stateOf(field));
  for (const [name, field] of changed) Object.assign(field, { [isTicked(field) ? "checked" : "value"]: draft[name] });
  if (!changed.length || form.matches("#reply")) return;
  const notice = Object.assign(document.createElement("p"), { className: "notice info row" });
  const discard = Object.assign(document.createElement("button"), { type: "button", textContent: "Discard" });
  discard.onclick = () => {
    form.reset();
    form.dispatchEvent(new Event("input", { bubbles: true }));
    storage((store) => store.removeItem(keyOf(form)));
    notice.remove();
  };
  notice.append("This form holds changes that you have not saved.", discard);
  form.prepend(notice);
}

export function keepDrafts() {
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  storage((store) => {
    // Going back means that the form ended on an error's page.
    if (arrival?.type !== "back_forward") store.removeItem(store.getItem(SENT) ?? "");
    store.removeItem(SENT);
  });
  for (const form of document.forms) if (form.method === "post") restore(form);
  document.addEventListener("input", ({ target }) => {
    const form = target instanceof Element && target.closest("form");
    if (form && form.method === "post") saveDraft(form);
  });
}
