// The default flame-state run on the burner videos, by clicks, on the CPU.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, type Page } from "@playwright/test";
import { button, goTo, settled, test } from "../browser/page";
import { burnerClips, burnerLabels, DATA, picked } from "../browser/real-data";
import { peakMegabytes } from "./memory";

const PATIENT = { timeout: 20 * 60_000 };

async function dropBurner(page: Page) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Choose files").click()]);
  await chooser.setFiles([...burnerClips(), burnerLabels()]);
  await expect(page.locator(".summary")).toContainText("from 53 files", PATIENT);
  await settled(page, "from 53 files");
  await goTo(page, "Train");
}

test("download", () => {
  const size = (...names: string[]) =>
    names.reduce((sum, name) => sum + gzipSync(readFileSync(new URL(`../../dist/${name}`, import.meta.url))).length / 1e6, 0);
  const usable = size("index.html", "boot.js", "main.css", "icon.svg", "emberlens-app.js", "emberlens-app_bg.wasm");
  const training = usable + size("worker.js", "worker-cpu.js", "worker-cpu_bg.wasm");
  console.log(`gzipped: ${usable.toFixed(2)} MB until the page is usable, ${training.toFixed(2)} MB until CPU training`);
});

test.describe("burner", () => {
  test.skip(!DATA, "EMBERLENS_DATA does not point to the real data");

  test("default run", async ({ page, browser }) => {
    await page.evaluate(() => {
      const stalls = [0];
      Object.assign(globalThis, { stalls });
      new PerformanceObserver((tasks) => stalls.push(...tasks.getEntries().map((task) => task.duration))).observe({ type: "longtask" });
    });
    const start = Date.now();
    const stopWatching = peakMegabytes(browser);
    const since = () => `${((Date.now() - start) / 1000).toFixed(0)} s`;
    await dropBurner(page);
    await button(page, "Train").click();
    await expect(page.getByRole("heading", { name: "The quick model is ready" })).toBeVisible(PATIENT);
    console.log(`first usable model: ${since()}`);
    await expect(page.getByRole("heading", { name: "The model is ready" })).toBeVisible(PATIENT);
    console.log(`whole run: ${since()}`);
    const peak = stopWatching();
    const stall = await page.evaluate(() => Math.max(...(globalThis as any).stalls));
    console.log(`peak memory: ${peak} MB; longest stall: ${stall || "under 50"} ms`);
    await page.screenshot({ path: test.info().outputPath("train.png"), fullPage: true });
    await goTo(page, "Results");
    console.log(await page.getByRole("region", { name: "Finding" }).innerText());
    await page.screenshot({ path: test.info().outputPath("results.png"), fullPage: true });
  });

  test("cancel", async ({ page }) => {
    await dropBurner(page);
    await button(page, "Train").click();
    await expect(page.getByRole("img", { name: /^Losses/ })).toBeVisible(PATIENT);
    const start = Date.now();
    await button(page, "Cancel").click();
    await button(page, "Cancel").waitFor({ state: "detached" });
    console.log(`cancel: ${Date.now() - start} ms`);
  });

  // A software adapter would take hours over the whole run, so it stops once every kind of network has taken some steps.
  test("start on WebGPU", async ({ page }) => {
    const files = await picked(page, [...burnerClips(), burnerLabels()]);
    const seen = await page.evaluate(async (files) => {
      const [stop, start, seen] = [new AbortController(), performance.now(), {} as Record<string, string>];
      let starts = 0;
      const onProgress = ({ stage, step, steps }: any) => {
        starts += Number(stage === "prepare" && step === steps);
        if (stage === "quick-model" || (step >= 8 && ["generate", "validate"].includes(stage))) seen[stage] ??= `${((performance.now() - start) / 1000).toFixed(0)} s`;
        if (Object.keys(seen).length === 3) stop.abort();
      };
      const code = await emberlens.train({ study: "flame-state" }, files, { backend: "webgpu", onProgress, signal: stop.signal }).catch((error: any) => error.code);
      return { code, seen, starts };
    }, files);
    console.log(JSON.stringify(seen));
    expect(seen.code).toBe("cancelled");
    expect(seen.starts, "a run that falls back to the CPU starts again").toBe(1);
  });

  // The GAN has no part in the five folds' score, so the shortest one gives the default run's accuracy.
  test("accuracy over seeds", async ({ page }) => {
    const files = await picked(page, [...burnerClips(), burnerLabels()]);
    for (const seed of [0, 1, 2]) {
      const { test } = await page.evaluate(
        async ({ files, seed }) => (await emberlens.train({ study: "flame-state", seed, ganSteps: 1 }, files, { backend: "cpu" })).report,
        { files, seed },
      );
      console.log(`seed ${seed}: accuracy ${test.accuracy.toFixed(3)} (${test.low.toFixed(2)}–${test.high.toFixed(2)}), baseline ${test.baseline.toFixed(3)}`);
    }
  });
});
