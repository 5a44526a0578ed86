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

type Cells = Record<"Heat" | "Wall" | "Oxygen" | "Load", number | string>;

/** By the first of the twenty rows that each lasts. */
export const FAULTS: Record<number, (cells: Cells) => Partial<Cells>> = {
  40: () => ({ Heat: "Bad" }),
  80: () => ({ Oxygen: 6.1 }),
  120: ({ Load }) => ({ Load: Number(Load) + 900 }),
  160: ({ Wall }) => ({ Wall: Number(Wall) + 45 }),
  200: () => ({ Heat: "", Wall: "" }),
  240: ({ Oxygen }) => ({ Oxygen: Number(Oxygen) + 4.5 }),
  380: ({ Heat, Wall }) => ({ Heat: Number(Heat) / 20, Wall: Number(Wall) / 20, Oxygen: 20.9, Load: 0 }),
};

/** A simulated log of a row a minute. `Wall` follows `Heat`, and `Load` acts two minutes late. */
export function boilerLog(name: string, rows: number, seed: number, faults: typeof FAULTS = {}): Fixture {
  const random = seeded(seed);
  const normal = () => 2 * (random() + random() + random()) - 3;
  const loads = [0, 0];
  const lines = Array.from({ length: rows }, (_, row) => {
    const [heat, oxygen, load] = [normal(), normal(), normal()];
    loads.push(load);
    const cells = { Heat: 900 + 15 * heat, Wall: 700 + 10 * heat + normal(), Oxygen: 6 + 0.5 * oxygen, Load: 80 + 4 * load };
    const written = Object.values({ ...cells, ...faults[row - (row % 20)]?.(cells) }).map((cell) => (typeof cell === "number" ? cell.toFixed(3) : cell));
    const nox = 200 + 20 * heat + 10 * oxygen + 5 * loads[row] + 2 * normal();
    return [new Date(Date.UTC(2025, 2, 1 + seed, 0, row)).toISOString().slice(0, 16), ...written, nox.toFixed(2)].join();
  });
  return text(name, ["Time,Heat,Wall,Oxygen,Load,NOx", ...lines].join("\n"));
}
