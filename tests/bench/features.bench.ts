// Every feature, by clicks and by script, on made-up inputs: a small one, a usual one and ten times that.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Browser, expect, type Page } from "@playwright/test";
import { type Fixture, flameImages, text } from "../browser/helpers";
import { button, configure, goHome, goTo, pick, test } from "../browser/page";
import { bandImages, plantLog } from "../browser/sensor";
import { boxes, HEADER, shellClips } from "../browser/shell";

const PATIENT = { timeout: 20 * 60_000 };

interface Study {
  study: string;
  title: string;
  sizes: number[];
  files(size: number, browser: Browser): Promise<Fixture[]> | Fixture[];
  /** A tenth of the default. The cost of a step does not depend on the data, and has its own benchmark. */
  steps?: [string, number];
}

async function manyClips(count: number, browser: Browser) {
  const clips = await shellClips(browser);
  const copies = Array.from({ length: count }, (_, number) => ({ ...clips[number % 3], name: `${number}.webm` }));
  const rows = copies.map(({ name }, number) => (number % 3 < 2 ? boxes(name, 45 + 5 * (number % 3)) : ""));
  return [...copies, text("labels.csv", HEADER + rows.join(""))];
}

const STUDIES: Record<string, Study> = {
  "flame state, images": { study: "flame-state", title: "Flame state", sizes: [60, 600, 6000], files: (size) => flameImages(size / 3), steps: ["CNN steps", 30] },
  "hot spot, clips of 70 frames": { study: "hot-spot", title: "Hot spot: an alarm from video", sizes: [3, 21, 210], files: manyClips, steps: ["Training steps", 16] },
  "emission risk, rows of 60": { study: "emission-risk", title: "Emission risk", sizes: [40, 400, 4000], files: (size) => [plantLog(size, 60, 5)] },
  "soft sensor, rows of 15": { study: "soft-sensor", title: "Soft sensor: a number", sizes: [1500, 15_000, 150_000], files: (size) => [plantLog(size, 15, 6)] },
  "soft sensor, four-band samples": { study: "soft-sensor", title: "Soft sensor: a number", sizes: [21, 140, 1400], files: (size) => bandImages(size / 7, 7) },
};

type Times = Record<string, number>;

async function byClicks(page: Page, folder: string, { title, steps }: Study): Promise<Times> {
  const times: Times = {};
  const time = async (feature: string, work: () => Promise<unknown>) => {
    const start = Date.now();
    await work();
    await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))));
    await page.waitForFunction(() => !document.querySelector(".waiting, .task"), null, PATIENT);
    times[feature] = (Date.now() - start) / 1000;
  };
  const save = async (name: string) => {
    const [file] = await Promise.all([page.waitForEvent("download", PATIENT), button(page, name).click()]);
    await file.saveAs(join(`${folder}-saved`, file.suggestedFilename()));
    return join(`${folder}-saved`, file.suggestedFilename());
  };
  const watchStalls = () => {
    const stalls = Object.assign(globalThis, { stalls: [0] }).stalls;
    new PerformanceObserver((tasks) => stalls.push(...tasks.getEntries().map((task) => task.duration))).observe({ type: "longtask" });
  };
  await page.evaluate(watchStalls);
  await time("import", async () => {
    await pick(page, "Choose a folder", [folder]);
    await page.locator(".summary").waitFor(PATIENT);
  });
  await page.getByLabel("Study").selectOption(title);
  const grid = page.getByRole("listbox");
  if (await grid.count()) await time("thumbnails", () => grid.press("End"));
  await time("Label step", () => goTo(page, "Label"));
  if (await grid.count()) {
    await grid.press("Control+a");
    await time("label all", () => grid.press("1"));
    await time("undo", () => grid.press("Control+z"));
  }
  await goTo(page, "Train");
  if (steps) await configure(page, { [steps[0]]: steps[1] });
  await time("train", async () => {
    await button(page, "Train").click();
    await page.getByRole("heading", { name: "The model is ready" }).waitFor(PATIENT);
  });
  await time("charts", () => goTo(page, "Results"));
  await page.getByLabel("Report", { exact: true }).click();
  await time("report", () => save("Save the report"));
  await time("ONNX", () => save("Save as ONNX"));
  await goTo(page, "Use");
  await time("predict", async () => {
    await pick(page, "Choose a folder", [folder]);
    await page.locator(".drop.wide").waitFor(PATIENT);
  });
  await expect(page.getByText("Saved", { exact: true })).toBeVisible(PATIENT);
  await goTo(page, "Data");
  const hasMedia = await page.getByLabel("Save to a file").count();
  if (hasMedia) await page.getByLabel("Save to a file").click();
  let project = "";
  await time("save", async () => (project = await save(hasMedia ? "With its videos and images" : "Save to a file")));
  await goHome(page);
  await time("open", async () => {
    await pick(page, "Open a project file", [project]);
    await page.locator(".summary").waitFor(PATIENT);
  });
  await expect(page.getByText("Saved", { exact: true })).toBeVisible(PATIENT);
  return { ...times, "longest stall": await page.evaluate(() => Math.max(...(globalThis as any).stalls) / 1000) };
}

async function byScript(page: Page, folder: string, { study, steps }: Study): Promise<Times> {
  const input = await page.evaluateHandle(() => document.body.appendChild(Object.assign(document.createElement("input"), { type: "file", webkitdirectory: true })));
  await input.setInputFiles(folder);
  return input.evaluate(
    async (input, recipe) => {
      const [times, files, start] = [{} as Times, [...input.files!], performance.now()];
      const time = async (feature: string, work: () => Promise<any>) => {
        const [start, result] = [performance.now(), await work()];
        times[feature] = (performance.now() - start) / 1000;
        return result;
      };
      const onProgress = ({ stage }: any) => (times[`${stage} ends`] = (performance.now() - start) / 1000);
      const model = await time("train", () => emberlens.train(recipe, files, { onProgress }));
      await time("predict", () => model.predict(files));
      const saved = await time("save", () => model.save());
      await time("load", () => emberlens.load(saved));
      await time("ONNX", () => model.onnx());
      input.remove();
      return times;
    },
    { study, steps: steps?.[1] },
  );
}

for (const [name, study] of Object.entries(STUDIES)) {
  test(name, async ({ page, browser }) => {
    const rows: Record<string, Times> = {};
    for (const size of study.sizes) {
      const folder = test.info().outputPath(`files-${size}`);
      for (const { name, buffer } of await study.files(size, browser)) {
        mkdirSync(dirname(join(folder, name)), { recursive: true });
        writeFileSync(join(folder, name), buffer);
      }
      for (const [way, measure] of Object.entries({ page: byClicks, script: byScript })) {
        await page.goto("./");
        Object.entries(await measure(page, folder, study)).forEach(([feature, seconds]) => ((rows[`${way}: ${feature}`] ??= {})[size] = Number(seconds.toFixed(2))));
      }
    }
    console.table(rows);
  });
}
