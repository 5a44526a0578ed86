// A Chromium whose camera plays a file, round and round.

import { writeFileSync } from "node:fs";
import { chromium, type Page } from "@playwright/test";
import { HEIGHT, WIDTH } from "./helpers";
import { button, fromFirstScreen, test } from "./page";

/** Writes RGBA pictures as Y4M, at ten frames a second. */
export function film(pictures: Uint8ClampedArray[]) {
  const plane = (rgba: Uint8ClampedArray, step: number, offset: number, weights: number[]) =>
    Buffer.from(
      Array.from({ length: (WIDTH * HEIGHT) / step ** 2 }, (_, place) => {
        const pixel = step * (Math.floor(place / (WIDTH / step)) * WIDTH + (place % (WIDTH / step)));
        return Math.round(weights.reduce((sum, weight, channel) => sum + weight * rgba[4 * pixel + channel], offset));
      }),
    );
  const frames = pictures.flatMap((rgba) => [
    Buffer.from("FRAME\n"),
    plane(rgba, 1, 16, [0.257, 0.504, 0.098]),
    plane(rgba, 2, 128, [-0.148, -0.291, 0.439]),
    plane(rgba, 2, 128, [0.439, -0.368, -0.071]),
  ]);
  const path = test.info().outputPath("camera.y4m");
  writeFileSync(path, Buffer.concat([Buffer.from(`YUV4MPEG2 W${WIDTH} H${HEIGHT} F10:1 Ip A1:1 C420jpeg\n`), ...frames]));
  return path;
}

/** `path` is a Y4M or Motion JPEG file. */
export async function withCamera(path: string, use: (page: Page) => Promise<void>, flags: string[] = []) {
  const args = ["--use-fake-device-for-media-stream", `--use-file-for-fake-video-capture=${path}`, ...flags];
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
  try {
    const context = await browser.newContext({ permissions: ["camera"] });
    await fromFirstScreen(await context.newPage(), use);
  } finally {
    await browser.close();
  }
}

export const openMonitor = (page: Page) => button(page, "Open the live monitor").click();
export const readout = (page: Page) => page.locator(".readout");
