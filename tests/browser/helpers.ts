// Small fixtures that the tests make themselves, and a way to hand them to the page.

import { readFileSync } from "node:fs";
import { crc32, deflateSync } from "node:zlib";
import type { Browser, JSHandle, Page } from "@playwright/test";

declare global {
  const emberlens: any;
}

/** The shape that Playwright's `setInputFiles` takes. */
export interface Fixture {
  name: string;
  mimeType: string;
  buffer: Buffer;
}

export const STATES = ["forward", "normal", "back"];
export const WIDTH = 96;
export const HEIGHT = 64;

export function seeded(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x297a2d39;
    return ((state ^ (state >>> 13)) >>> 0) / 2 ** 32;
  };
}

/** RGBA of a glowing blob, higher or lower according to its state. */
export function flame(state: number, seed: number) {
  const random = seeded(seed);
  const [x, y] = [WIDTH * (0.3 + 0.4 * random()), HEIGHT * (0.2 + 0.27 * state + 0.06 * random())];
  const width = 14 + 10 * random();
  const rgba = new Uint8ClampedArray(WIDTH * HEIGHT * 4);
  for (let pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
    const heat = Math.exp(-((((pixel % WIDTH) - x) / width) ** 2) - ((pixel / WIDTH - y) / 8) ** 2);
    const grain = 20 * random();
    rgba.set([255 * heat + grain, 180 * heat ** 2 + grain, grain, 255], 4 * pixel);
  }
  return rgba;
}

/** Of RGBA bytes, or of 16-bit grey. */
export function png(name: string, pixels: Uint8ClampedArray | Uint16Array, width = WIDTH): Fixture {
  const word = (value: number) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (kind: string, body: Buffer) => {
    const content = Buffer.concat([Buffer.from(kind), body]);
    return Buffer.concat([word(body.length), content, word(crc32(content))]);
  };
  const isDeep = pixels instanceof Uint16Array;
  const [bytes, line] = isDeep ? [Buffer.from(pixels.slice().buffer).swap16(), 2 * width] : [Buffer.from(pixels), 4 * width];
  const height = bytes.length / line;
  const rows = Array.from({ length: height }, (_, row) => [Buffer.of(0), bytes.subarray(line * row, line * (row + 1))]);
  const buffer = Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([word(width), word(height), Buffer.from([...(isDeep ? [16, 0] : [8, 6]), 0, 0, 0])])),
    chunk("IDAT", deflateSync(Buffer.concat(rows.flat()))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
  return { name, mimeType: "image/png", buffer };
}

/** Images named `state/state-N.png`. */
export function flameImages(each: number, seed = 0, states = STATES) {
  return states.flatMap((name, state) =>
    Array.from({ length: each }, (_, number) => png(`${name}/${name}-${number}.png`, flame(state, 9973 * seed + 1000 * state + number))),
  );
}

export function text(name: string, content: string): Fixture {
  return { name, mimeType: "text/plain", buffer: Buffer.from(content) };
}

/** A VP9 video at ten frames a second, showing each of `states` for one second. */
export function flameVideo(browser: Browser, name: string, states: number[], { seed = 0, rotation = 0 } = {}) {
  const pictures = states.flatMap((state, second) => Array.from({ length: 10 }, (_, tenth) => flame(state, 9973 * seed + 10 * second + tenth)));
  return video(browser, name, pictures, rotation);
}

/** RGBA pictures as a VP9 video at ten frames a second. */
export async function video(browser: Browser, name: string, pictures: Uint8ClampedArray[], rotation = 0): Promise<Fixture> {
  const page = await browser.newPage();
  // WebCodecs needs a secure address; nothing is asked of it.
  await page.route("**/*", (route) => route.fulfill({ contentType: "text/html", body: "" }));
  await page.goto("http://localhost/");
  await page.addScriptTag({ content: readFileSync(new URL("../../node_modules/mediabunny/dist/bundles/mediabunny.cjs", import.meta.url), "utf8") });
  const frames = pictures.map((rgba) => Buffer.from(rgba).toString("base64"));
  const bytes = await page.evaluate(
    async ({ frames, codedWidth, codedHeight, rotation, isWebm }) => {
      const { BufferTarget, Mp4OutputFormat, Output, VideoSample, VideoSampleSource, WebMOutputFormat } = (globalThis as any).Mediabunny;
      const format = isWebm ? new WebMOutputFormat() : new Mp4OutputFormat({ fastStart: "in-memory" });
      const output = new Output({ format, target: new BufferTarget() });
      const source = new VideoSampleSource({ codec: "vp9", bitrate: 300_000, keyFrameInterval: 1 });
      output.addVideoTrack(source, rotation ? { rotation } : {});
      await output.start();
      for (const [number, frame] of frames.entries()) {
        const rgba = (Uint8Array as any).fromBase64(frame);
        const sample = new VideoSample(rgba, { format: "RGBA", codedWidth, codedHeight, timestamp: number / 10, duration: 0.1 });
        await source.add(sample);
        sample.close();
      }
      await output.finalize();
      return (new Uint8Array(output.target.buffer) as any).toBase64();
    },
    { frames, codedWidth: WIDTH, codedHeight: HEIGHT, rotation, isWebm: name.endsWith(".webm") },
  );
  await page.close();
  return { name, mimeType: "application/octet-stream", buffer: Buffer.from(bytes, "base64") };
}

/** The fixtures as `File`s inside the page. */
export function inPage(page: Page, fixtures: Fixture[]): Promise<JSHandle<File[]>> {
  return page.evaluateHandle(
    (files) => files.map(({ name, bytes }) => new File([(Uint8Array as any).fromBase64(bytes)], name)),
    fixtures.map(({ name, buffer }) => ({ name, bytes: buffer.toString("base64") })),
  );
}
