// The live monitor on Chromium's fake camera, fed at 30 frames a second. It needs ffmpeg. EMBERLENS_MINUTES shortens it.

import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import { openMonitor, readout, withCamera } from "../browser/camera";
import { button, goTo, pick, SLOW, summary, test, train } from "../browser/page";
import { burnerClips, burnerLabels, DATA, dataFile } from "../browser/real-data";
import { megabytes } from "./memory";

const MINUTES = Number(process.env.EMBERLENS_MINUTES ?? 30);

test.skip(!DATA, "EMBERLENS_DATA is not set");
test.setTimeout(60 * 60_000);

function feed(video: string) {
  const path = test.info().outputPath("camera.y4m");
  execFileSync("ffmpeg", ["-v", "error", "-i", video, "-vf", "setpts=N/30/TB", "-r", "30", "-pix_fmt", "yuv420p", path]);
  return path;
}

async function watch(page: Page) {
  await goTo(page, "Use");
  await openMonitor(page);
  await button(page, "Watch the camera").click();
  await page.waitForTimeout(10_000);
  const samples: { rate: number; delay: number; memory: number; state: string }[] = [];
  // The page's own figures each cover the last five seconds.
  for (const end = Date.now() + 60_000 * MINUTES; Date.now() < end; await page.waitForTimeout(5000)) {
    const [rate, delay] = (await page.locator(".pace").textContent())!.match(/[\d.]+/g)!.map(Number);
    samples.push({ rate, delay, memory: await megabytes(page.context().browser()!), state: (await readout(page).locator("strong").textContent())! });
  }
  await page.screenshot({ path: test.info().outputPath("monitor.png") });
  const median = (values: number[]) => values.sort((first, second) => first - second)[values.length >> 1];
  const fifths = [0, 1, 2, 3, 4].map((fifth) => samples.slice((fifth * samples.length) / 5, ((fifth + 1) * samples.length) / 5));
  console.table(
    fifths.map((part) => ({
      "frames/s": median(part.map(({ rate }) => rate)),
      "least frames/s": Math.min(...part.map(({ rate }) => rate)),
      "longest delay, ms": Math.max(...part.map(({ delay }) => delay)),
      megabytes: Math.round(median(part.map(({ memory }) => memory))),
      states: [...new Set(part.map(({ state }) => state))].join(),
    })),
  );
}

test("flame state", () =>
  withCamera(feed(burnerClips()[0]), async (page) => {
    await pick(page, "Choose files", [...burnerClips(), burnerLabels()]);
    await expect(summary(page)).toContainText("from 53 files", SLOW);
    await train(page, { "CNN steps": 60, Augmentation: "Real frames only", Folds: 1 });
    await watch(page);
  }));

test("hot spot", () => {
  const files = readdirSync(dataFile("furnace-shell", "train")).map((file) => dataFile("furnace-shell", "train", file));
  return withCamera(feed(files.find((file) => file.endsWith(".mp4"))!), async (page) => {
    await pick(page, "Choose files", files);
    await expect(page.getByLabel("Study")).toHaveValue(/Hot spot/);
    await train(page, { "Training steps": 10 });
    await watch(page);
  });
});
