// The part of the widget that runs before the wasm: the launcher, the text box and the page's API.
import type { Options, Widget } from "../api.d.ts";
import type { App, Note, Profile, Shell } from "../shell.d.ts";
import { type Failure, fetchApp, fetchProfile, offerTools } from "./download.ts";
import { buildFrame, element } from "./frame.ts";
import { dress, languages, translate } from "./look.ts";
import { keepPlaced } from "./placement.ts";
import { findReply } from "./thread.ts";

const OPEN_KEY = "webnav:open";
/** The wasm keeps conversations under these two keys; see src/browser/storage.rs. */
const GUEST_KEY = "webnav:guest";
const SHOPPERS_KEY = "webnav:shoppers";
const HOUR = 36e5;
const REPLY_CHECK_MS = 3e4;

/** Storage may be forbidden or full; the widget then works without it. */
function storage<Result>(use: (store: Storage) => Result) {
  try {
    return use(localStorage);
  } catch {}
}

const crashed = (cause: unknown): Failure => ({ code: "CRASHED", detail: `${cause}` });

const forget = (key: string) => storage((store) => store.getItem(key) && store.removeItem(key));

export function mountWidget(options: Options, profile: Profile): Widget {
  const mounted = window.WebnavWidget;
  if (mounted?.setUserToken) {
    // Turbo runs the tag again on each page, with that page's token.
    if (options.userToken != null) mounted.setUserToken(options.userToken, options);
    return mounted;
  }

  const frame = buildFrame();
  const { host, shadow, root, launcher, panel, body, box } = frame;
  const server = options.server.replace(/\/+$/, "");
  const inline = options.mode == "inline";
  const life = new AbortController();
  const { signal } = life;
  const tabs = new BroadcastChannel("webnav");
  const dark = matchMedia("(prefers-color-scheme:dark)");
  const small = matchMedia("(max-width:520px),(max-height:480px)");

  let open = inline || Date.now() - +storage((store) => store.getItem(OPEN_KEY))! < HOUR;
  let opener: HTMLElement | undefined;
  let token = "";
  let userId = "";
  let context = "";
  let downloads: ReturnType<typeof fetchApp> | undefined;
  let app: Promise<App> | undefined;
  let appLife: AbortController | undefined;

  const listen = <Kind extends Event>(
    target: EventTarget,
    type: string,
    hear: (event: Kind) => void,
    capture?: true,
  ) => target.addEventListener(type, hear as EventListener, { signal, capture });
  const emit = (name: string, detail?: unknown) =>
    dispatchEvent(new CustomEvent(`webnav:${name}`, { detail }));
  const covers = () => !inline && (small.matches || options.mode == "fullscreen");
  const tell = (note: Note) => signal.aborted || tabs.postMessage(note);

  function fail(cause: unknown) {
    const { code, message, detail } = (cause as Failure).detail ? (cause as Failure) : crashed(cause);
    const contact = options.contactUrl || profile.contact_url;
    const notice = element("div", "failure", message || translate("unavailable", options, profile));
    notice.setAttribute("role", "alert");
    if (contact) {
      const link = notice.appendChild(element("a", "contact"));
      link.href = contact;
      link.append(link.href.replace(/^\w+:\/*/, ""));
    }
    appLife?.abort();
    app = downloads = undefined;
    body.replaceChildren(notice);
    console.error(`Webnav: ${detail}`);
    emit("error", { code, message: detail });
  }

  function download() {
    if (!downloads) {
      const site = fetchProfile(server, languages(options)).then((answer) => {
        profile = answer;
        paint();
      });
      // The profile's failure comes first, since it says more, and its contact link is needed either way.
      const files = fetchApp(server);
      downloads = Promise.allSettled([files, site])
        .then(() => site)
        .then(() => files);
    }
    return downloads;
  }

  async function start() {
    // After a crash, what the last instance added is still there.
    for (const left of shadow.querySelectorAll(".failure,.logo,.subtitle,.more,.stop")) left.remove();
    // Firefox fails a page's requests as soon as the shopper starts to leave it, which is no cause for alarm.
    const [script, module] = await download().catch(() => ((downloads = undefined), download()));
    appLife = new AbortController();
    if (signal.aborted) appLife.abort();
    const shell: Shell = {
      shadow,
      server,
      options,
      lang: languages(options),
      profile,
      signal: appLife.signal,
      // A listener may call back into the wasm, or destroy it.
      emit: (name, detail) => queueMicrotask(() => emit(name, detail)),
      tell,
      adopt: (...shopper) => ([token, userId] = shopper),
      leave: () => covers() && forget(OPEN_KEY),
      crash: fail,
    };
    return script.start(module, shell);
  }

  /** Passes a call to the wasm if that is running or on its way. The promise keeps calls in order. */
  const notify = (...note: Note) =>
    app?.then(
      (run) => run(...note),
      () => {},
    );

  function call(...note: Note) {
    if (!app) {
      app = start();
      app.catch(fail);
      notify("identify", token, userId);
      notify("context", context);
      if (note[0] != "shown") notify("shown", open);
    }
    return app.then((run) => run(...note));
  }

  function paint() {
    const shown = open && host.isConnected;
    const modal = shown && covers();
    dress(frame, options, profile, open, dark.matches);
    root.classList.toggle("inline", inline);
    root.classList.toggle("cover", covers());
    if (panel.open != shown || panel.matches(":modal") != modal) {
      panel.close();
      if (modal) panel.showModal();
      // `show()` would take the focus from a page that has just loaded.
      else panel.open = shown;
    }
  }

  /** Marks the launcher while a reply from the shop's staff waits. */
  async function markReply() {
    if (document.hidden) return;
    const notice = open ? "" : await findReply(server, token ? SHOPPERS_KEY : GUEST_KEY).catch(() => "");
    launcher.title = notice ?? "";
    launcher.classList.toggle("replied", !!notice);
  }

  function refresh() {
    paint();
    void markReply();
    if (panel.open && !inline) storage((store) => store.setItem(OPEN_KEY, `${Date.now()}`));
    if (panel.open) call("shown", true).catch(() => {});
    else notify("shown", false);
  }

  function setOpen(next: boolean) {
    if (inline || open == next || signal.aborted) return;
    const focused = shadow.activeElement;
    open = next;
    if (open) opener = (focused ?? document.activeElement) as HTMLElement;
    refresh();
    if (open) {
      // On a touch screen the keyboard would hide the greeting.
      if (!matchMedia("(pointer:coarse)").matches) box.focus();
    } else {
      forget(OPEN_KEY);
      if (focused) (opener?.isConnected && opener != document.body ? opener : launcher).focus();
    }
    emit(open ? "open" : "close");
  }

  function submit() {
    const text = box.value;
    box.value = "";
    api.send(text);
  }

  function identify(nextToken: string, nextUserId: string) {
    token = nextToken;
    userId = nextUserId;
    notify("identify", token, userId);
    void markReply();
  }

  const api: Widget = {
    setUserToken(next, shopper) {
      // `undefined` means that the shopper is not known. So does an empty token, on a page that never had one.
      if (next === undefined || (next === "" && !token)) return;
      if (!next) forget(SHOPPERS_KEY);
      identify(next || "", next ? `${shopper?.userId ?? ""}` : "");
      tell(["sibling", token, userId]);
      // The wasm puts a guest's conversation under the shopper's name, so that signing out ends it.
      if (next && storage((store) => store.getItem(GUEST_KEY))) call("shown", open).catch(() => {});
    },
    open: () => setOpen(true),
    close: () => setOpen(false),
    toggle: () => setOpen(!open),
    send(text) {
      if (!text?.trim()) return;
      setOpen(true);
      call("send", text.trim()).catch(() => (box.value = `${text}\n${box.value}`.trim()));
    },
    reset: () => void call("reset").catch(() => {}),
    destroy() {
      if (window.WebnavWidget == api) delete window.WebnavWidget;
      appLife?.abort();
      life.abort();
      tabs.close();
      clearInterval(replyCheck);
    },
    setContext: (next) => void notify("context", (context = next ? JSON.stringify(next) : "")),
    captureLead: (lead) => call("lead", lead) as Promise<void>,
    preview: (text) => (setOpen(true), call("preview", text) as Promise<string[]>),
    on(name, listener) {
      const hear = (event: Event) => listener((event as CustomEvent).detail ?? undefined);
      // The API exists only once the widget is ready.
      if (name == "ready") queueMicrotask(listener as () => void);
      else listen(window, `webnav:${name}`, hear);
      return () => removeEventListener(`webnav:${name}`, hear);
    },
  };

  listen(launcher, "pointerenter", () => download().catch(() => (downloads = undefined)));
  listen(launcher, "click", api.open);
  listen(frame.close, "click", api.close);
  listen(panel, "cancel", api.close);
  listen(frame.send, "click", () => (submit(), box.focus()));
  const replyCheck = setInterval(markReply, REPLY_CHECK_MS);
  listen(document, "visibilitychange", markReply);
  listen(dark, "change", paint);
  listen(small, "change", refresh);
  // A panel in use stays open on the next page, however long ago it was opened.
  listen(window, "webnav:message", refresh);
  listen(tabs, "message", ({ data }: MessageEvent<Note>) => {
    const [name, theirToken, theirUserId] = data;
    const replaced = !theirToken || (userId && theirUserId && userId != theirUserId);
    if (name == "sibling" && token && replaced) identify("", "");
    else notify(...data);
  });
  for (const type of ["keydown", "keypress", "keyup"]) {
    // First in line, so that no shortcut of the page hears what is typed here.
    const hear = (event: KeyboardEvent) => {
      if (!panel.open || !event.composedPath().includes(host)) return;
      event.stopImmediatePropagation();
      // Safari ends a composition before the Enter that accepts it, which then has key code 229.
      if (type != "keydown" || event.isComposing || event.keyCode == 229) return;
      if (event.key == "Escape") api.close();
      if (event.key == "Enter" && !event.shiftKey && shadow.activeElement == box) {
        event.preventDefault();
        submit();
      }
    };
    listen(window, type, hear, true);
  }

  window.WebnavWidget = api;
  api.setUserToken(options.userToken, options);
  keepPlaced(host, options, signal, refresh);
  offerTools(server, signal, () => token);
  emit("ready");
  return api;
}
