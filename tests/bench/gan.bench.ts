// Inception FID of frames generated from 216 burner frames, 100 against 100 other real ones. ffmpeg cuts the frames.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "@playwright/test";
import { inPage, png, seeded } from "../browser/helpers";
import { burnerClips, burnerLabels, DATA } from "../browser/real-data";

const FRAME_BYTES = 64 * 64 * 4;

test.skip(!DATA, "EMBERLENS_DATA does not point to the real data");

/** Six frames of each clip, in a seeded order, each named for its class. */
function shuffledFrames() {
  const labels = new Map(readFileSync(burnerLabels(), "utf8").trim().split(/\r?\n/).map((line) => line.split(",") as [string, string]));
  const random = seeded(1);
  const frames = burnerClips().flatMap((clip) => {
    const filter = "select=not(mod(n\\,50)),scale=64:64:flags=bicubic+full_chroma_int+accurate_rnd";
    const rgba = execFileSync("ffmpeg", ["-v", "error", "-i", clip, "-vf", filter, "-vsync", "0", "-frames:v", "6", "-f", "rawvideo", "-pix_fmt", "rgba", "-"]);
    return Array.from({ length: rgba.length / FRAME_BYTES }, (_, frame) => ({
      label: labels.get(basename(clip)),
      pixels: new Uint8ClampedArray(rgba.subarray(frame * FRAME_BYTES, (frame + 1) * FRAME_BYTES)),
      order: random(),
    }));
  });
  return frames.sort((a, b) => a.order - b.order).map(({ label, pixels }, number) => png(`${label}/${number}.png`, pixels, 64));
}

for (const [name, ganSteps] of [["default", undefined], ["long", 10_000]] as const) {
  test(`${name} GAN`, async ({ page }) => {
    await page.goto("./");
    const frames = shuffledFrames();
    const [training, others] = [await inPage(page, frames.slice(0, 216)), await inPage(page, frames.slice(216, 316))];
    const figures = await page.evaluate(
      async ({ training, others, ganSteps }) => {
        const start = performance.now();
        const model = await emberlens.train({ study: "flame-state", augment: "gan", ganSteps }, training, { backend: "cpu" });
        const seconds = (performance.now() - start) / 1000;
        const generated: File[] = [];
        for (const label of model.report.classes) {
          generated.push(...(await model.generate(label, others.filter((file) => file.name.startsWith(`${label}/`)).length)));
        }
        const pixels = async (file: File) => {
          const canvas = new OffscreenCanvas(64, 64).getContext("2d")!;
          canvas.drawImage(await createImageBitmap(file), 0, 0);
          return canvas.getImageData(0, 0, 64, 64).data;
        };
        const real = await Promise.all(training.map(pixels));
        const medianNearest = (images: Uint8ClampedArray[]) => {
          const distance = (a: Uint8ClampedArray, b: Uint8ClampedArray) => Math.sqrt(a.reduce((sum, value, index) => sum + (value - b[index]) ** 2, 0));
          const nearest = images.map((image) => Math.min(...real.filter((other) => other !== image).map((other) => distance(image, other))));
          return nearest.sort((a, b) => a - b)[nearest.length >> 1];
        };
        const fid = async (files: File[]) => (await emberlens.distance(files, others, { features: "inception" })).fid;
        return {
          seconds,
          fid: await fid(generated),
          floor: await fid(training.slice(0, 100)),
          nearestRatio: medianNearest(await Promise.all(generated.map(pixels))) / medianNearest(real),
          batches: model.report.generation.batches.map((batch: any) => `${batch.verdict} ${(batch.fid / batch.floor).toFixed(1)}`).join(", "),
        };
      },
      { training, others, ganSteps },
    );
    console.log(`${name} GAN:`, figures);
  });
}
