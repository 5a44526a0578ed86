import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { inPage, text } from "./helpers";
import { burnerClips, burnerLabels, DATA, dataFile, picked } from "./real-data";

test.skip(!DATA, "EMBERLENS_DATA does not point to the real data");
test.beforeEach(({ page }) => page.goto("./"));

test("the burner clips give a model that clearly beats guessing on clips it never saw", async ({ page }) => {
  const { report, results } = await page.evaluate(
    async (files) => {
      const model = await emberlens.train({ study: "flame-state", augment: "none", steps: 10 }, files);
      return { report: model.report, results: await model.predict(files.slice(0, 1)) };
    },
    await picked(page, [...burnerClips(), burnerLabels(), dataFile("burner-video", "equivalence-ratio.csv")]),
  );
  expect(report.split).toMatchObject({ kind: "recordings", folds: 5, testUnits: 53 });
  expect(report.test.baseline).toBeCloseTo(0.585, 1);
  expect(report.test.low).toBeGreaterThan(0.7);
  expect(report.notes).toEqual([expect.stringContaining("“equivalence-ratio.csv” has no “label” column")]);
  expect(results.map((result: any) => result.frame).slice(0, 3)).toEqual([0, 15, 30]);
});

test("a blast furnace's shutdowns are stopped, and its running rows stay valid", async ({ page }) => {
  const [header, ...rows] = readFileSync(dataFile("plant-tables", "blast-furnace-jul-sep.csv"), "utf8").trimEnd().split("\n");
  const [earlier, later] = [rows.slice(0, 0.8 * rows.length), rows.slice(0.8 * rows.length)];
  const statuses: string[] = await page.evaluate(
    async ([earlier, later]) => {
      const model = await emberlens.train({ study: "soft-sensor", target: "SKIN_TEMP_AVG", folds: 1 }, [earlier]);
      return (await model.predict([later])).map((row: any) => row.status);
    },
    await inPage(page, [earlier, later].map((part) => text("log.csv", [header, ...part].join("\n")))),
  );
  const pressure = (row: number) => parseFloat(later[row].split(",")[header.split(",").indexOf("CB_PRESS")]);
  const share = (wanted: string, isCounted: (pressure: number) => boolean) => {
    const counted = statuses.filter((_, row) => isCounted(pressure(row)));
    return counted.filter((status) => status === wanted).length / counted.length;
  };
  expect(share("stopped", (pressure) => pressure < 0.3)).toBeGreaterThan(0.98);
  expect(share("valid", (pressure) => pressure > 2)).toBeGreaterThan(0.98);
});

/** Sizes and frame counts are ffprobe's and Pillow's; a code is the refusal that names the cause. */
const EXPECTED: Record<string, number[] | string> = {
  "0.ts": [720, 720, 298],
  "cursed-vfr.mp4": [3026, 1386, 63],
  "edts.mp4": [854, 480, 225],
  "mp4_h264_aac_rot90ccw.mp4": [176, 320, 250],
  "no-initial-keyframe.ts": [640, 360, 15],
  "h264.mov": [320, 176, 250],
  "mkv_h264_vorbis.mkv": [320, 176, 250],
  "mp4_h264_aac.mp4": [320, 176, 250],
  "webm_vp8_vorbis.webm": [320, 176, 250],
  "webm_vp9_opus.webm": [320, 176, 250],
  "avi_h264_aac.avi": [320, 176, 250],
  "flame-spray-01_msmpeg4v2.avi": "unsupported-codec",
  "flv_h264_aac.flv": [320, 176, 250],
  "mjpeg.avi": [320, 176, 75],
  "recorder-program-stream.mp4": [320, 176, 75],
  "xvid.avi": [320, 176, 75],
  "hevc.ts": [1920, 1080, 120],
  "mp4_hevc_aac.mp4": [320, 176, 250],
  "12bit.cropped.tif": [100, 100],
  "12in16bit.tif": [100, 100],
  "16bit.MM.cropped.tif": [64, 64],
  "16bit.cropped.tif": [64, 64],
  "16bit.deflate.tif": [64, 64],
  "Landscape_1.jpg": [1800, 1200],
  "Landscape_3.jpg": [1800, 1200],
  "Landscape_6.jpg": [1800, 1200],
  "hopper.bmp": [128, 128],
  "hopper.gif": [128, 128],
  "hopper.jpg": [128, 128],
  "hopper.png": [128, 128],
  "hopper.tif": [128, 128],
  "hopper.webp": [128, 128],
  "hopper_16bit.pgm": [128, 128],
  "hopper_gray.jpg": [128, 128],
  "hopper_lzw.tif": [128, 128],
  "hopper_rle8.bmp": [128, 128],
  "i_trns.png": [64, 64],
  "multipage.tiff": [10, 10],
  "pil_sample_cmyk.jpg": [100, 100],
  "tiff_16bit_RGB.tiff": [100, 40],
  "tiff_16bit_RGB_target.png": [100, 40],
};

test("each sample of a format is read as displayed, or refused by its cause", async ({ page }) => {
  const paths = ["image", "video"].flatMap((kind) => readdirSync(dataFile("formats", kind)).map((name) => dataFile("formats", kind, name)));
  const found = await page.evaluate(
    async (files) => {
      const found: Record<string, unknown> = {};
      for (const file of files) {
        found[file.name] = await emberlens.inspect(file).then(
          ({ width, height, frames }: any) => (frames ? [width, height, frames] : [width, height]),
          (error: any) => error.code,
        );
      }
      return found;
    },
    await picked(page, paths.filter((path) => !path.includes("LICENSE"))),
  );
  expect(found).toEqual(EXPECTED);
});
