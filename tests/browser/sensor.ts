// A made-up four-band camera and a made-up log, for the soft sensor's tests and benchmarks.

import { flame, type Fixture, png, seeded, text } from "./helpers";

const BANDS = ["OH", "CN", "CH", "C2"];

/** Images of `each` samples at seven fuel rates, then their table of readings. */
export function bandImages(each: number, seed = 0): Fixture[] {
  const [random, rows] = [seeded(seed), ["file,sample,band,group,NOx"]];
  const images = Array.from({ length: 7 * each }, (_, sample) => {
    const [rate, richness] = [Math.floor(sample / each), random()];
    const shape = flame(1, 7919 * seed + sample);
    return BANDS.map((band, number) => {
      const gain = 0.4 + 0.05 * rate + 0.1 * richness * (number - 1);
      rows.push(`s${sample}-${band}.png,s${sample},${band},rate ${rate},${(120 + 8 * rate - 10 * richness).toFixed(1)}`);
      return png(`s${sample}-${band}.png`, shape.map((_, byte) => (byte % 4 === 3 ? 255 : gain * shape[byte - (byte % 4)])));
    });
  });
  return [...images.flat(), text("readings.csv", rows.join("\n"))];
}

/** A row a minute of `inputs` wandering columns. NOx follows the first at once, and the second five minutes late. */
export function plantLog(rows: number, inputs = 3, seed = 0): Fixture {
  const [random, levels, late] = [seeded(seed), Array<number>(inputs).fill(0), Array<number>(5).fill(0)];
  const names = levels.map((_, input) => ["Load", "O2", "=Damper"][input] ?? `Tag ${input}`);
  const lines = Array.from({ length: rows }, (_, row) => {
    levels.forEach((level, input) => (levels[input] = 0.9 * level + random() - 0.5));
    late.push(levels[1]);
    const nox = 200 + 20 * Math.sin(levels[0]) + 15 * late.shift()! + 3 * random();
    const time = new Date(Date.UTC(2025, 2, 1, 0, row)).toISOString().slice(0, 16).replace("T", " ");
    return [time, ...levels.map((level) => (6 + level).toFixed(3)), nox.toFixed(1)].join(",");
  });
  return text("log.csv", [["Time", ...names, "NOx"].join(","), `${",".repeat(inputs + 1)}mg/m³`, ...lines].join("\n"));
}
