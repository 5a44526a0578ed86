// Trains in the page, and runs the export with the very lines of Python that docs/export.md shows.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, type JSHandle, type Page, test } from "@playwright/test";
import { type Fixture, inPage } from "./helpers";

const MANUAL = readFileSync(new URL("../../docs/export.md", import.meta.url), "utf8");
const PRINT = `print(json.dumps({"about": about, "names": list(results), **{name: np.ravel(values).tolist() for name, values in results.items()}}).replace("NaN", "null"))`;

const python = (heading: string): string => MANUAL.split(`\n## ${heading}\n`)[1].split("```python\n")[1].split("```")[0];

export interface Exported {
  report: any;
  predict(files: Fixture[]): Promise<any[]>;
  /** Every output, flat, with the metadata as `about` and the outputs' `names`. */
  run(heading: string, files: Fixture[]): any;
}

let folders = 0;

export async function exported(page: Page, recipe: object, training: Fixture[] | JSHandle<File[]>): Promise<Exported> {
  const files = Array.isArray(training) ? await inPage(page, training) : training;
  return exportOf(page, await page.evaluateHandle(({ recipe, files }) => emberlens.train(recipe, files, { backend: "cpu" }), { recipe, files }));
}

export async function exportOf(page: Page, model: JSHandle): Promise<Exported> {
  const { report, onnx } = await model.evaluate(async (model) => ({
    report: model.report,
    onnx: (new Uint8Array(await (await model.onnx()).arrayBuffer()) as any).toBase64(),
  }));
  return {
    report,
    predict: async (fixtures) => model.evaluate((model, files) => model.predict(files), await inPage(page, fixtures)),
    run(heading, fixtures) {
      const cwd = test.info().outputPath(String(folders++));
      const script = { name: "run.py", buffer: [python("Loading"), python(heading), PRINT].join("\n") };
      for (const { name, buffer } of [...fixtures, script, { name: "model.onnx", buffer: Buffer.from(onnx, "base64") }]) {
        mkdirSync(dirname(`${cwd}/${name}`), { recursive: true });
        writeFileSync(`${cwd}/${name}`, buffer);
      }
      return JSON.parse(execFileSync(process.env.EMBERLENS_ONNX_PYTHON ?? "python3", ["run.py"], { cwd, encoding: "utf8", maxBuffer: 1e8 }));
    },
  };
}

export function expectAgreement(what: string, found: (number | null)[], wanted: (number | null)[], tolerance: number): void {
  expect(found.map((value) => value === null), `${what} must have no value in the same places`).toEqual(wanted.map((value) => value === null));
  const [actual, expected] = [found, wanted].map((values) => values.filter((value) => value !== null));
  // Equal answers everywhere would agree whatever the graph did.
  expect(Math.max(...expected) - Math.min(...expected), `${what} must vary`).toBeGreaterThan(10 * tolerance);
  const worst = Math.max(...actual.map((value, place) => Math.abs(value - expected[place])));
  console.log(`${what}: ${expected.length} values differ by at most ${worst.toExponential(1)}`);
  expect(worst, what).toBeLessThan(tolerance);
}

export const probabilities = ({ report }: Exported, predictions: any[]): number[] =>
  predictions.flatMap((prediction) => report.classes.map((name: string) => prediction.probabilities?.[name] ?? null));

/** RGBA pictures as an uncompressed AVI, which every decoder reads alike. Their width is a multiple of 4. */
export function losslessVideo(name: string, pictures: Uint8ClampedArray[], width: number, rate: number): Fixture {
  const words = (...values: number[]) => Buffer.from(Int32Array.from(values).buffer);
  const chunk = (kind: string, ...parts: (Buffer | string)[]) => {
    const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
    return Buffer.concat([Buffer.from(kind), words(body.length), body]);
  };
  const bgr = (rgba: Uint8ClampedArray) => Buffer.from(rgba.filter((_, byte) => byte % 4 < 3).map((_, byte, rgb) => rgb[byte + 2 - 2 * (byte % 3)]));
  const stream = chunk("strh", "vids", words(0, 0, 0, 0, 1, rate, 0, pictures.length, 0, 0, 0, 0, 0));
  const format = chunk("strf", words(40, width, -pictures[0].length / 4 / width, 1 + (24 << 16), 0, 0, 0, 0, 0, 0));
  const frames = chunk("LIST", "movi", ...pictures.map((rgba) => chunk("00db", bgr(rgba))));
  return { name, mimeType: "video/x-msvideo", buffer: chunk("RIFF", "AVI ", chunk("LIST", "hdrl", chunk("LIST", "strl", stream, format)), frames) };
}

/** What the browser shows of a video at some seconds, cut to a width that `losslessVideo` takes. */
export async function videoFrames(files: JSHandle<File[]>, times: number[]): Promise<{ width: number; pictures: Uint8ClampedArray[] }> {
  const { width, encoded } = await files.evaluate(async ([file], times) => {
    const video = Object.assign(document.createElement("video"), { src: URL.createObjectURL(file) });
    await new Promise((resolve) => (video.onloadeddata = resolve));
    const [width, height, encoded] = [video.videoWidth & ~3, video.videoHeight, [] as string[]];
    const canvas = new OffscreenCanvas(width, height).getContext("2d")!;
    for (const time of times) {
      await new Promise((resolve) => Object.assign(video, { onseeked: resolve, currentTime: time + 0.001 }));
      canvas.drawImage(video, 0, 0);
      encoded.push((new Uint8Array(canvas.getImageData(0, 0, width, height).data) as any).toBase64());
    }
    return { width, encoded };
  }, times);
  return { width, pictures: encoded.map((rgba) => new Uint8ClampedArray(Buffer.from(rgba, "base64"))) };
}
