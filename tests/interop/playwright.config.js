import config from "../../playwright.config.ts";

export default {
  ...config,
  testDir: ".",
  testMatch: "*.spec.js",
  outputDir: "../../test-results",
  projects: config.projects.slice(0, 1),
};
