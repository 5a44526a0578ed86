// Short clips of a furnace shell that the tests make themselves.

import type { Browser } from "@playwright/test";
import { HEIGHT, seeded, text, video, WIDTH } from "./helpers";

export const HEADER = "file,spot,frame,x,y,width,height\n";

/** A streaked shell under swinging light, with a passing puff, and from frame `onset` a spot that grows at (60, 40). */
export function shellPictures(seed: number, onset: number, frames = 70): Uint8ClampedArray[] {
  const random = seeded(seed);
  const streaks = Array.from({ length: WIDTH }, () => 80 + 16 * random());
  const surface = Array.from({ length: WIDTH * HEIGHT }, (_, pixel) => streaks[pixel % WIDTH] + 10 * random());
  const picture = (_: unknown, frame: number) => {
    const rgba = new Uint8ClampedArray(WIDTH * HEIGHT * 4);
    surface.forEach((grey, pixel) => {
      const [x, y] = [pixel % WIDTH, Math.floor(pixel / WIDTH)];
      const mist = 90 * Math.exp(-((x - 4 * (frame % 30)) ** 2 + (y - 15) ** 2) / 80);
      const glow = frame < onset ? 0 : Math.max(0, Math.min(1, 2.5 + (frame - onset) / 12 - Math.hypot(x - 60, y - 40)));
      const colour = [1.1 * grey + 130 * glow, grey + 45 * glow, 0.8 * grey + 15 * glow];
      rgba.set([...colour.map((value) => (value + mist) * (1 + 0.2 * Math.sin(frame / 5))), 255], 4 * pixel);
    });
    return rgba;
  };
  return Array.from({ length: frames }, picture);
}

export const shell = (browser: Browser, name: string, seed: number, onset: number, frames?: number) => video(browser, name, shellPictures(seed, onset, frames));

export const boxes = (name: string, onset: number) => `${name},1,${onset},56,36,8,8\n${name},1,69,53,33,14,14\n`;

/** Two clips with a spot, a healthy one, and their label table. */
export async function shellClips(browser: Browser) {
  const labels = text("labels.csv", HEADER + boxes("a.webm", 45) + boxes("=b.webm", 50));
  return [await shell(browser, "a.webm", 1, 45), await shell(browser, "=b.webm", 2, 50), await shell(browser, "healthy.webm", 3, 999), labels];
}
