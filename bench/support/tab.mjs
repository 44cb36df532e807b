// Makes a shopper's first visit in Chromium, and measures it.
import { execFileSync } from "node:child_process";
import { chromium } from "@playwright/test";

const VIEWPORT = { width: 1280, height: 800 };
/** Every contestant's launcher covers this point. */
const LAUNCHER = { x: VIEWPORT.width - 48, y: VIEWPORT.height - 48 };
const SLOW_NETWORK = { offline: false, latency: 150, downloadThroughput: 1.6e6 / 8, uploadThroughput: 750e3 / 8 };

export const launch = () =>
  chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    chromiumSandbox: process.getuid() !== 0,
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });

/** Runs in the page, so that no timing includes the round trip between Node and the browser. */
function installProbe({ host, log }) {
  const focused = (root = document) => (root.activeElement?.shadowRoot ? focused(root.activeElement.shadowRoot) : root.activeElement);
  const nextTask = () => scheduler.postTask(() => {}, { priority: "user-blocking" });
  const probe = (window.probe = {
    shift: 0,
    log() {
      const element = document.querySelector(host);
      return (element?.shadowRoot ?? element)?.querySelector(log);
    },
    shows: (text) => probe.log()?.textContent.includes(text),
    takesTyping: () => focused()?.matches("textarea:enabled, [contenteditable=true]"),
    typed: () => focused().value,
    /** Resolves to the time from the press until the end of the first frame in which `holds()` is true. */
    async painted(holds) {
      do await new Promise(requestAnimationFrame);
      while (!holds());
      await nextTask();
      return performance.now() - probe.pressedAt;
    },
    async send(text) {
      document.execCommand("insertText", false, text);
      await new Promise((later) => setTimeout(later));
      focused().dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true, composed: true, cancelable: true }));
    },
  });
  addEventListener("pointerdown", (event) => (probe.pressedAt = event.timeStamp), true);
  new PerformanceObserver((shifts) => shifts.getEntries().forEach(({ value }) => (probe.shift += value))).observe({ type: "layout-shift" });
}

/** Calls `use` with a tab whose cache is empty, once its page has loaded and come to rest. */
export async function visit(browser, url, { host, log }, { slow, storageState }, use) {
  const context = await browser.newContext({ viewport: VIEWPORT, storageState });
  try {
    const page = await context.newPage();
    const devtools = await context.newCDPSession(page);
    const requests = [];
    page.on("request", (request) => request.isNavigationRequest() || requests.push(request));
    await page.addInitScript(installProbe, { host, log });
    await page.goto(url);
    await devtools.send("Performance.enable");
    if (slow) {
      await devtools.send("Network.enable");
      await devtools.send("Network.emulateNetworkConditions", SLOW_NETWORK);
    }
    await page.waitForTimeout(300);
    return await use(new Tab(page, devtools, requests));
  } finally {
    await context.close();
  }
}

class Tab {
  constructor(page, devtools, requests) {
    Object.assign(this, { page, devtools, requests });
  }

  /** The pointer appears on the launcher as it presses, so nobody has a head start from hovering. */
  click() {
    const mouse = (type) => this.devtools.send("Input.dispatchMouseEvent", { type, ...LAUNCHER, button: "left", clickCount: 1 });
    return Promise.all([mouse("mousePressed"), mouse("mouseReleased")]);
  }

  /** Waits until `holds` is true. It polls on a slow timer, to add little to the main thread's time. */
  until(holds, argument) {
    return this.page.waitForFunction(holds, argument, { polling: 100, timeout: 180_000 });
  }

  async open() {
    await this.click();
    await this.until(() => probe.log());
    await this.page.waitForTimeout(400);
  }

  /** Adds up the sizes of all response bodies so far, before decompression. */
  async bytes() {
    const sizes = await Promise.all(this.requests.map((request) => request.sizes()));
    return sizes.reduce((sum, size) => sum + size.responseBodySize, 0);
  }

  /** Resolves to a function that tells how many bytes of bodies have arrived from now on, streams included. */
  async countArriving() {
    let bytes = 0;
    this.devtools.on("Network.dataReceived", ({ dataLength }) => (bytes += dataLength));
    await this.devtools.send("Network.enable");
    return () => bytes;
  }

  /** The CPU time of the page's main thread so far, in milliseconds. */
  async threadTime() {
    const { metrics } = await this.devtools.send("Performance.getMetrics");
    return metrics.find(({ name }) => name == "ThreadTime").value * 1000;
  }

  /** The longest task of the main thread during `act`, in milliseconds by the clock and of CPU. */
  async longestTask(act) {
    const browser = this.page.context().browser();
    await browser.startTracing(this.page, { categories: ["toplevel", "blink.user_timing"] });
    await this.page.evaluate(() => void performance.mark("this thread"));
    await act();
    const { traceEvents } = JSON.parse(await browser.stopTracing());
    const { pid, tid } = traceEvents.find(({ name }) => name == "this thread");
    const tasks = traceEvents.filter((event) => event.pid == pid && event.tid == tid && event.name.endsWith("RunTask"));
    if (!tasks.length) throw new Error("the trace holds no task of the main thread");
    const longest = (field) => tasks.reduce((most, task) => Math.max(most, task[field] ?? 0), 0) / 1000;
    return { clock: longest("dur"), cpu: longest("tdur") };
  }
}
