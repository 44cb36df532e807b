import config from "../../playwright.config.ts";

export default { ...config, testDir: ".", timeout: 600_000, projects: config.projects.slice(0, 1) };
