// Recorders' containers and codecs, on the clips that `tests/fixtures/video/make.sh` describes.

import { readdirSync, readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import { strFromU8, unzipSync } from "fflate";
import { inPage } from "./helpers";
import { download, drop, settled, test } from "./page";

const folder = new URL("../fixtures/video/", import.meta.url);
const clip = (name: string) => ({ name, mimeType: "", buffer: readFileSync(new URL(name, folder)) });
const clips = readdirSync(folder).filter((name) => !["make.sh", "mpeg2.mpg"].includes(name)).map(clip);

/** Each file's sampled frames as the networks see them, taken from a project file. */
async function sampledFrames(page: Page) {
  await page.getByText("Save to a file").click();
  const entries = unzipSync((await download(page, "With sampled frames only")).buffer);
  const sources = JSON.parse(strFromU8(entries["project.json"])).records.filter(([store]: string[]) => store === "sources");
  return sources.flatMap(([, name, { frames, pack }]: any) =>
    frames.map(([time, number]: number[], place: number) => {
      const pixel = (x: number, y: number) => [...entries[`blobs/${pack.$blob}`].subarray(place * 16_384 + 3 * (64 * y + x)).subarray(0, 3)];
      return { name, time, number, corner: pixel(4, 4), middle: pixel(40, 40) };
    }),
  );
}

test("every clip gives the right frames, upright and in their colours, whether read through or sought", async ({ page }) => {
  const found = await page.evaluate((files) => Promise.all(files.map(async (file) => (await emberlens.inspect(file)).frames)), await inPage(page, clips));
  expect(found).toEqual(clips.map(() => 10));
  await drop(page, clips);
  for (const [interval, numbers] of [["0.1 s", [0, 3, 5, 8]], ["0.25 s", [0, 7]]] as const) {
    await page.getByLabel("Take a frame every").selectOption(interval);
    await settled(page, `${numbers.length * clips.length} frames from ${clips.length} files`);
    const frames = await sampledFrames(page);
    expect(frames.map((frame: any) => frame.number)).toEqual(clips.flatMap(() => numbers));
    for (const { name, time, number, corner, middle } of frames) {
      const gaps = [20 * number + 20, 120, 40].map((value, channel) => Math.abs(value - middle[channel]));
      expect([Math.max(...gaps) < 10, Math.min(...corner) > 235], `${name}, frame ${number}: ${middle}; ${corner}`).toEqual([true, true]);
      expect(time).toBeCloseTo(number / 25, 3);
    }
  }
});

test("a cut-off AVI is used up to the break, and a codec that nothing decodes is named", async ({ page }) => {
  const whole = clip("raw.avi");
  await drop(page, [{ ...whole, buffer: whole.buffer.subarray(0, -9000) }, clip("mpeg2.mpg")]);
  await settled(page, "3 frames from 1 file");
  await expect(page.getByRole("region", { name: "Not used" })).toContainText(/“mpeg2.mpg” holds MPEG-2 video.*Part of “raw.avi” is damaged/);
});

test("the codec pack's absence is said, and not blamed on the file", async ({ page }) => {
  await page.route("**/codecs_bg.wasm", (route) => route.abort());
  const code = await page.evaluate((files) => emberlens.inspect(files[0]).catch((error: any) => error.code), await inPage(page, [clip("xvid.avi")]));
  expect(code).toBe("missing-asset");
});
