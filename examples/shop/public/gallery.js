// The card gallery: hands the text to the inline widget and lists what it dropped.

const form = /** @type {HTMLFormElement} */ (document.querySelector("#gallery"));
const example = /** @type {HTMLSelectElement} */ (document.querySelector("#example"));
const result = /** @type {HTMLTextAreaElement} */ (document.querySelector("#result"));
const notes = /** @type {HTMLElement} */ (document.querySelector("#notes"));

let latestRequest = 0;

/** @param {string} text @param {boolean} isMistake */
function note(text, isMistake) {
  const className = isMistake ? "notice mistake" : "notice";
  return Object.assign(document.createElement("p"), { className, textContent: text });
}

async function preview() {
  if (!window.WebnavWidget) return ["The widget did not load. Is the Webnav server running?"];
  try {
    return await window.WebnavWidget.preview(result.value);
  } catch (error) {
    return [error instanceof Error ? error.message : String(error)];
  }
}

async function show() {
  const request = ++latestRequest;
  const dropped = await preview();
  if (request !== latestRequest) return;
  notes.replaceChildren(...dropped.map((text) => note(text, true)));
  if (dropped.length === 0) notes.append(note("Nothing was dropped.", false));
}

function showExample() {
  result.value = example.value;
  void show();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  void show();
});
example.addEventListener("change", showExample);
showExample();
