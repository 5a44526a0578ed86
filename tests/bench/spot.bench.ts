// The hot-spot study on the simulated clips of `furnace-shell`, through the scripting interface.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import type { JSHandle, Page } from "@playwright/test";
import { test } from "../browser/page";
import { DATA, dataFile, picked } from "../browser/real-data";
import { megabytes } from "./memory";

const study = "hot-spot";
const FIRST_SCORED = 100;
const folder = (name: string) => readdirSync(dataFile("furnace-shell", name)).map((file) => dataFile("furnace-shell", name, file));

test.skip(!DATA, "EMBERLENS_DATA is not set");

async function watch(page: Page, model: JSHandle, paths: string[]) {
  return page.evaluate(
    async ({ model, files }) => {
      const start = performance.now();
      const results = await (model as any).predict(files);
      const rate = Math.round((1000 * results.length) / (performance.now() - start));
      return { rate, alarms: results.map(({ file, frame, alarm }: any) => ({ file, frame, alarm })) as { file: string; frame: number; alarm: boolean }[] };
    },
    { model, files: await picked(page, paths) },
  );
}

async function score(page: Page, name: string, model: JSHandle) {
  const rows = readFileSync(dataFile("furnace-shell", "truth.csv"), "utf8").split("\n").map((line) => line.split(","));
  const truth = new Set(rows.map(([file, , frame]) => `${file}/${frame}`));
  const { rate, alarms } = await watch(page, model, folder("test"));
  const frames = alarms.filter(({ frame }) => frame >= FIRST_SCORED).map((one) => ({ ...one, abnormal: truth.has(`${one.file}/${one.frame}`) }));
  const share = (counts: (frame: (typeof frames)[0]) => boolean) => `${((100 * frames.filter(counts).length) / frames.length).toFixed(2)}%`;
  const spotted = frames.filter(({ abnormal }) => abnormal);
  const files = [...new Set(spotted.map(({ file }) => file))];
  const delays = files.map((name) => spotted.filter(({ file }) => file === name).findIndex(({ alarm }) => alarm));
  console.log(
    `${name}: right ${share(({ alarm, abnormal }) => alarm === abnormal)}, missed ${share(({ alarm, abnormal }) => !alarm && abnormal)},`,
    `false ${share(({ alarm, abnormal }) => alarm && !abnormal)}, delays ${delays.join(" and ")} frames, ${rate} frames/s over all clips`,
  );
}

const readyMade = (page: Page) => page.evaluateHandle((study) => emberlens.load(study), study);

test("scores", async ({ page }) => {
  await score(page, "ready-made", await readyMade(page));
  const model = await page.evaluateHandle(
    async ({ study, files }) => {
      const [start, seconds] = [performance.now(), {} as Record<string, string>];
      const lap = (stage: string) => (seconds[stage] = ((performance.now() - start) / 1000).toFixed(1));
      const model = await emberlens.train({ study }, files, { onProgress: ({ stage }: any) => lap(stage) });
      lap("all");
      return Object.assign(model, { seconds });
    },
    { study, files: await picked(page, folder("train")) },
  );
  const { seconds, finding } = await model.evaluate(({ seconds, report }) => ({ seconds, finding: report.finding }));
  console.log(`imported after ${seconds.import} s, decoded and labelled after ${seconds.prepare} s, trained after ${seconds.all} s\n${finding}`);
  await score(page, "trained", model);
});

/** It loops one 360 × 480 clip, with ffmpeg. EMBERLENS_MINUTES shortens it. */
test("an hour", async ({ page, browser }) => {
  const [path, minutes] = [test.info().outputPath("long.mp4"), Number(process.env.EMBERLENS_MINUTES ?? 60)];
  execFileSync("ffmpeg", ["-v", "error", "-stream_loop", "-1", "-i", folder("test")[0], "-t", String(60 * minutes), "-c", "copy", path]);
  const samples: number[] = [];
  const timer = setInterval(() => void megabytes(browser).then((now) => samples.push(Math.round(now)), console.warn), 2000);
  const { rate, alarms } = await watch(page, await readyMade(page), [path]).finally(() => clearInterval(timer));
  const fifths = [0, 1, 2, 3, 4].map((fifth) => Math.max(...samples.slice((fifth * samples.length) / 5, ((fifth + 1) * samples.length) / 5)));
  console.log(`${alarms.length} frames at ${rate} frames/s; the browser's peak megabytes in each fifth: ${fifths.join(", ")}`);
});
