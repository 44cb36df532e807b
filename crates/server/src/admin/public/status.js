// The notices that float above the page while something is wrong.

export const OFFLINE = "The server cannot be reached.";

/** Where to sign in so as to come back to this page. */
export const signInUrl = () => `/admin/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`;

/**
 * Shows one notice for each topic. An empty text takes it away.
 * @param {string} topic
 * @param {string} text
 * @param {{ offerSignIn?: boolean }} [options]
 */
export function report(topic, text, { offerSignIn } = {}) {
  const shown = document.getElementById(`status-${topic}`);
  // A screen reader would read a notice again if it were replaced with itself.
  if (shown?.firstChild?.textContent === text) return;
  shown?.remove();
  if (!text) return;
  const notice = Object.assign(document.createElement("p"), { id: `status-${topic}`, className: "notice warning" });
  notice.append(text);
  if (offerSignIn) {
    notice.append(" ", Object.assign(document.createElement("a"), { href: signInUrl(), textContent: "Sign in" }));
  }
  document.getElementById("status")?.append(notice);
}
