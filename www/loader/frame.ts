// The elements that exist before the wasm does. It finds them by their `part` and fills them in.
import css from "../styles/frame.css";

export function element<Name extends keyof HTMLElementTagNameMap>(
  name: Name,
  part: string,
  ...children: (Node | string)[]
) {
  const made = document.createElement(name);
  made.className = part;
  made.setAttribute("part", part);
  made.append(...children);
  return made;
}

function icon(outline: string) {
  const [svg, path] = ["svg", "path"].map((name) =>
    document.createElementNS("http://www.w3.org/2000/svg", name),
  );
  svg!.setAttribute("viewBox", "0 0 24 24");
  svg!.setAttribute("aria-hidden", "true");
  path!.setAttribute("d", outline);
  svg!.append(path!);
  return svg!;
}

const BUBBLE = "M8 20A9 9 0 1 0 4 16l-1 5zM8 13q4 4 8 0";

export function buildFrame() {
  const launcher = element("button", "launcher", icon(BUBBLE));
  const avatar = element("div", "avatar", icon(BUBBLE));
  const title = element("h2", "title");
  const close = element("button", "close", icon("M6 6l12 12M18 6 6 18"));
  const body = element("div", "body");
  const box = element("textarea", "input");
  const send = element("button", "send", icon("M12 19V5M6 11l6-6 6 6"));
  const header = element("div", "header", avatar, element("div", "heading", title), close);
  const panel = element("dialog", "panel", header, body, element("div", "composer", box, send));
  const root = element("div", "root", launcher, panel);
  const host = document.createElement("webnav-widget");
  const shadow = host.attachShadow({ mode: "open" });
  // Unlike a <style>, an adopted sheet passes a strict `style-src`.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  shadow.adoptedStyleSheets = [sheet];
  shadow.append(root);
  box.rows = 1;
  box.dir = title.dir = "auto";
  box.enterKeyHint = "send";
  return { host, shadow, root, launcher, panel, title, close, body, box, send };
}

export type Frame = ReturnType<typeof buildFrame>;
