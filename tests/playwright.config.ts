import { defineConfig } from "@playwright/test";

const port = process.env.EMBERLENS_PORT ?? "8377";
const address = `http://127.0.0.1:${port}/some/sub-path/`;

export default defineConfig({
  testDir: "browser",
  outputDir: "../test-results",
  // Training takes every core.
  workers: 1,
  timeout: 240_000,
  expect: { timeout: 30_000 },
  forbidOnly: true,
  reporter: "list",
  webServer: { command: `node serve.js ${port}`, cwd: import.meta.dirname, url: address },
  use: {
    baseURL: address,
    // It would answer requests that tests want to watch or change.
    serviceWorkers: "block",
    actionTimeout: 30_000,
    viewport: { width: 1366, height: 768 },
    launchOptions: {
      executablePath: process.env.CHROMIUM,
      // Without a GPU this gives a software adapter, which proves the WebGPU path right but says nothing of its speed.
      args: ["--enable-unsafe-webgpu"],
    },
  },
});
