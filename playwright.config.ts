import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

// The system's own Chromium, where there is one. Firefox is driven through geckodriver.
const search = "command -v chromium || command -v chromium-browser || command -v google-chrome || true";
const chromium = {
  executablePath:
    process.env.CHROMIUM ?? (execFileSync("sh", ["-c", search], { encoding: "utf8" }).trim() || undefined),
  chromiumSandbox: process.getuid?.() !== 0,
};

export default defineConfig({
  testDir: "tests/e2e",
  timeout: 120_000,
  expect: { timeout: 20_000 },
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  use: { actionTimeout: 30_000 },
  projects: [
    { name: "chromium", testIgnore: "webmcp-native.spec.js", use: { launchOptions: chromium } },
    {
      name: "chromium-webmcp",
      testMatch: "webmcp-native.spec.js",
      use: { launchOptions: { ...chromium, args: ["--enable-features=WebMCP"] } },
    },
  ],
});
