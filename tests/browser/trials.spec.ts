// Crashes, damage and size. `cargo xtask trials` runs their long forms.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { type Browser, type BrowserContext, chromium, expect, type Page } from "@playwright/test";
import { megabytes, peakMegabytes } from "../bench/memory";
import { flame, flameImages, inPage, png, seeded, text } from "./helpers";
import { button, cells, configure, download, drop, fromFirstScreen, goHome, goTo, pick, saved, settled, SLOW, summary, test, train } from "./page";
import { shellClips } from "./shell";
import { plantTable } from "./tables";

const IS_LONG = process.env.EMBERLENS_TRIALS === "long";
const size = (short: number, long: number) => (IS_LONG ? long : short);
const tell = (figures: string) => IS_LONG && console.log(figures);
test.setTimeout(size(4, 30) * 60_000);

/** Kills the page's process, which gets no chance to finish anything, and opens its address again. */
async function crash(page: Page, context: BrowserContext) {
  const [address, session] = [page.url(), await context.newCDPSession(page)];
  await Promise.all([page.waitForEvent("crash"), void session.send("Page.crash").catch(() => {})]);
  await page.close();
  const next = await context.newPage();
  await next.goto(address);
  return next;
}

test("labels shown as saved survive a crash at any moment", async ({ page: first, context }) => {
  let [page, checked] = [first, 0];
  const random = seeded(1);
  await drop(page, flameImages(4));
  await settled(page, "12 frames");
  await goTo(page, "Label");
  await saved(page);
  const shown = () => ({
    isSaved: document.querySelector(".saved")!.textContent === "Saved",
    labels: [...document.querySelectorAll("[role=listbox] [role=option]")].map((cell) => cell.textContent),
  });
  for (let kill = 0; kill < size(3, 30); kill++) {
    await expect(cells(page)).toHaveCount(12);
    const [before, frame] = [await page.evaluate(shown), Math.floor(12 * random())];
    await cells(page).nth(frame).click();
    await page.keyboard.press(String(1 + Math.floor(3 * random())));
    await page.waitForTimeout(kill % 3 ? 30 * random() ** 3 : 300);
    const last = await page.evaluate(shown);
    page = await crash(page, context);
    await expect(cells(page)).toHaveCount(12);
    expect(last.isSaved ? [last.labels] : [before.labels, last.labels]).toContainEqual((await page.evaluate(shown)).labels);
    checked += Number(last.isSaved);
  }
  expect(checked).toBeGreaterThan(0);
  tell(`${checked} of the kills came after "Saved", and the rest while saving`);
});

test("a run that crashes again and again ends with the model of an unbroken one", async ({ page: first, context }) => {
  let [page, kills, resumed] = [first, 0, 0];
  const random = seeded(2);
  await drop(page, flameImages(8));
  await settled(page, "24 frames");
  const start = Date.now();
  await train(page, { Kind: "The CNN alone", Augmentation: "Real frames only", "CNN steps": size(100, 600), "Batch size": 8, Folds: size(3, 5) });
  const length = Date.now() - start;
  await goTo(page, "Results");
  const unbroken = await download(page, "Save the model");
  await goTo(page, "Train");
  const begin = async () => {
    await expect(page.getByText("Saved", { exact: true })).toBeVisible();
    const starter = page.getByRole("button", { name: /^(Train again|Resume training)$/ });
    resumed += Number((await starter.innerText()) === "Resume training");
    await starter.click();
  };
  // The last kill comes late enough to follow a checkpoint.
  for (const total = size(2, 20); kills < total; kills++) {
    await begin();
    await page.waitForTimeout(length * (kills + 1 < total ? 0.7 * random() ** 2 : 0.6));
    page = await crash(page, context);
  }
  await begin();
  await expect(button(page, "Train again")).toBeVisible(SLOW);
  await goTo(page, "Results");
  expect((await download(page, "Save the model")).buffer.equals(unbroken.buffer)).toBe(true);
  tell(`${kills} kills, ${resumed} of them followed by a resumed run`);
  expect(resumed).toBeGreaterThan(0);
});

test("a cut or changed project, model or label file gives a sentence, or what it gave before", async ({ page }) => {
  await drop(page, [plantTable("plant.csv", 30)]);
  await train(page, { "Added rows": "Virtual rows", Folds: 1, Trees: 5, "GAN steps": 5 });
  await goTo(page, "Results");
  const [project, model] = [await download(page, "Save to a file"), await download(page, "Save the model")];
  const finding = await page.locator(".finding").innerText();
  const random = seeded(3);
  const damaged = ({ buffer, ...rest }: typeof model, count: number) =>
    Array.from({ length: count }, (_, turn) => {
      const [copy, place] = [Buffer.from(buffer), Math.floor(buffer.length * random() ** (turn % 3 ? 1 : 0.1))];
      copy[place] ^= 1 + Math.floor(255 * random());
      return { ...rest, buffer: turn % 2 ? copy : buffer.subarray(0, place) };
    });

  const images = flameImages(6).map((image) => ({ ...image, name: image.name.replace("/", "-") }));
  const labels = text("labels.csv", ["file,label,start,end", ...images.map(({ name }) => `${name},${name.split("-")[0]},0,`)].join("\n"));
  const outcomes = await page.evaluate(
    async ({ models, tables, images }) => {
      const outcome = (work: Promise<any>) => work.then(({ report }) => report.finding, (error) => (error.code === "worker-failed" ? "panic" : error.code && error.message));
      const found: Record<string, string[]> = { models: [], tables: [] };
      for (const model of models) found.models.push(await outcome(emberlens.load(model)));
      for (const table of tables) found.tables.push(await outcome(emberlens.train({ study: "flame-state", classifier: "pretrained", folds: 1 }, [...images, table])));
      return found;
    },
    { models: await inPage(page, damaged(model, size(20, 400))), tables: await inPage(page, damaged(labels, size(4, 60))), images: await inPage(page, images) },
  );
  for (const sentence of outcomes.models) expect(sentence === finding || /model file/.test(sentence), sentence).toBe(true);
  for (const sentence of outcomes.tables) expect(sentence).toMatch(/^\S+ .*\.$/);

  for (const file of damaged(project, size(6, 100))) {
    await goHome(page);
    await pick(page, "Open a project file", [file]);
    await expect(page.getByRole("alert").filter({ hasText: /damaged or cut off|not an Emberlens project/ }).or(page.getByText(finding))).toBeVisible();
  }
});

/** The growth of the whole browser's memory over runs in a row, in MB. `prepare` comes before each. */
async function growthOverRuns(page: Page, browser: Browser, prepare: (run: number) => Promise<unknown>): Promise<number> {
  const used = [];
  while (used.length < size(4, 20)) {
    await prepare(used.length);
    await page.getByRole("button", { name: /^Train( again)?$/ }).click();
    await expect(page.getByRole("progressbar")).toBeVisible();
    await expect(button(page, "Train again")).toBeVisible(SLOW);
    await expect.poll(() => page.workers()).toEqual([]);
    await saved(page);
    await page.requestGC();
    used.push(Math.round(await megabytes(browser)));
  }
  tell(`MB after each run: ${used.join(", ")}`);
  return Math.min(...used.slice(-2)) - Math.max(...used.slice(0, 2));
}

async function readyToTrain(page: Page): Promise<void> {
  await drop(page, flameImages(10));
  await settled(page, "30 frames");
  await goTo(page, "Train");
}

test("memory levels off over runs in a row", async ({ page, browser }) => {
  await readyToTrain(page);
  // A run's workers take several hundred.
  expect(await growthOverRuns(page, browser, async (run) => run || configure(page, { "CNN steps": 10, Folds: 1 }))).toBeLessThan(100);
});

// The tests' usual window is private, and so holds all that it stores in memory.
test("memory levels off over runs that each give another model, where storage is on disk", async ({ baseURL, viewport }) => {
  test.skip(!IS_LONG, "a few models are too small to measure");
  const options = { executablePath: process.env.CHROMIUM, baseURL, viewport, serviceWorkers: "block" as const };
  const context = await chromium.launchPersistentContext(test.info().outputPath("profile"), options);
  await fromFirstScreen(await context.newPage(), async (page) => {
    await readyToTrain(page);
    // Twenty models that stayed in memory would take 90.
    expect(await growthOverRuns(page, context.browser()!, (Seed) => configure(page, { "CNN steps": 10, Folds: 1, Seed }))).toBeLessThan(60);
  }).finally(() => context.close());
});

test("thousands of images are read while the page answers, and open again", async ({ page, browser }) => {
  const [count, folder] = [size(300, 10_000), test.info().outputPath("images")];
  for (let number = 0; number < count; number++) {
    mkdirSync(`${folder}/${number % 3}`, { recursive: true });
    writeFileSync(`${folder}/${number % 3}/${number}.png`, png("", flame(number % 3, number)).buffer);
  }
  await page.addInitScript(watchStalls);
  await page.evaluate(watchStalls);
  const [start, stopWatching] = [Date.now(), peakMegabytes(browser)];
  await pick(page, "Choose a folder", [folder]);
  await expect(summary(page)).toContainText(`${count.toLocaleString("en")} frames`, { timeout: 600_000 });
  await expect(page.getByText("Saved", { exact: true })).toBeVisible({ timeout: 600_000 });
  const stalls = () => page.evaluate(() => (globalThis as any).stalls.sort((a: number, b: number) => b - a).slice(0, 3).join(", "));
  tell(`${count} images read and saved in ${(Date.now() - start) / 1000} s, in ${stopWatching()} MB; longest stalls ${await stalls()} ms`);
  const again = Date.now();
  await page.reload();
  await page.getByRole("listbox").press("End");
  await expect(page.getByTitle(`/${count - 1 - (count % 3)}.png`)).toBeInViewport();
  tell(`opened again in ${(Date.now() - again) / 1000} s; longest stalls ${await stalls()} ms`);
  expect(await cells(page).count()).toBeLessThan(80);
});

function watchStalls() {
  const stalls: number[] = [];
  Object.assign(globalThis, { stalls });
  new PerformanceObserver((tasks) => stalls.push(...tasks.getEntries().map((task) => task.duration))).observe({ type: "longtask" });
}

test("two hours of 1080p give a frame a minute", async ({ page, browser }) => {
  test.skip(!IS_LONG, "it needs ffmpeg; the storage tests scroll two hours of frames");
  const [piece, whole] = ["piece.mp4", "whole.mp4"].map((name) => test.info().outputPath(name));
  const source = ["-f", "lavfi", "-i", "testsrc2=size=1920x1080:rate=25:duration=14"];
  execFileSync("ffmpeg", ["-v", "error", ...source, "-c:v", "libx264", "-preset", "veryfast", "-g", "50", "-b:v", "3M", "-pix_fmt", "yuv420p", piece]);
  execFileSync("ffmpeg", ["-v", "error", "-stream_loop", "-1", "-i", piece, "-t", "7200", "-c", "copy", whole]);
  // A short recording first, so that the interval can be set before the long one is read.
  await pick(page, "Choose files", [piece]);
  await page.getByLabel("Take a frame every").selectOption("1 min");
  await settled(page, "1 frame from");
  const [start, stopWatching] = [Date.now(), peakMegabytes(browser)];
  await pick(page, "Choose files", [whole]);
  await expect(summary(page)).toContainText(/12[12] frames/, SLOW);
  tell(`${(Date.now() - start) / 1000} s, ${stopWatching()} MB`);
});

test("training keeps going when the page's timers and frames stop, as in a hidden tab", async ({ page }) => {
  await page.clock.install();
  await drop(page, flameImages(10));
  await settled(page, "30 frames");
  await goTo(page, "Train");
  await configure(page, { "CNN steps": 10, Folds: 2 });
  await page.clock.pauseAt(Date.now() + 60_000);
  await button(page, "Train").dispatchEvent("click");
  await expect(page.getByRole("heading", { name: "The model is ready" })).toBeVisible(SLOW);
});

test("more workers or more video than fit in memory are refused before training", async ({ page, browser }) => {
  const files = await inPage(page, await shellClips(browser));
  const refusals = await page.evaluate(async (files) => {
    const refusal = (given: File[], workers: number) => {
      const onProgress = ({ stage }: any) => stages.add(stage);
      return emberlens.train({ study: "hot-spot" }, given, { workers, onProgress }).catch(({ code, values }: any) => [code, values.setting]);
    };
    const [stages, many] = [new Set(), Array.from({ length: 340 }, (_, number) => new File([files[2], `${number}`], `${number}.webm`))];
    Object.defineProperty(navigator, "deviceMemory", { value: 1 });
    return [await refusal(files, 5), await refusal([...files, ...many], 2), [...stages]];
  }, files);
  expect(refusals).toEqual([["too-large-to-fit", "workers"], ["too-large-to-fit", "spot.detail"], ["import"]]);
});
