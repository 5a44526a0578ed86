import { defineConfig } from "@playwright/test";
import tests from "../playwright.config";

export default defineConfig(tests, {
  testDir: ".",
  testMatch: "*.bench.ts",
  outputDir: "../../test-results",
  // A measurement needs the machine to itself.
  workers: 1,
  fullyParallel: false,
  timeout: 30 * 60_000,
});
