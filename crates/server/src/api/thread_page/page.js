// Adds new replies to the page. Asking for them tells the shop that the page is on someone's screen.

const POLL_MS = 3000;
const list = document.getElementById("messages");

async function addReplies() {
  if (document.hidden || !list) return;
  const response = await fetch(`${location.pathname}/seen`, { method: "POST" });
  if (!response.ok) return;
  const latest = document.createElement("template");
  latest.innerHTML = await response.text();
  list.append(...[...latest.content.children].slice(list.children.length));
}

setInterval(() => addReplies().catch(() => {}), POLL_MS);
