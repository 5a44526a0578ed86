// The soft-sensor study through the scripting interface, with default settings, on the CPU.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import type { JSHandle, Page } from "@playwright/test";
import { type Fixture, inPage, text } from "../browser/helpers";
import { test } from "../browser/page";
import { burnerClips, DATA, dataFile, picked } from "../browser/real-data";
import { bandImages, plantLog } from "../browser/sensor";
import { megabytes } from "./memory";

const TURBINE = { target: "NOX", inputs: ["AT", "AP", "AH", "AFDP", "GTEP", "TIT", "TAT", "TEY", "CDP"] };
const year = (year: number) => dataFile("gas-turbine", `gt_${year}.csv`);

/** Prints the report's score, and the score on `later` files that the run never saw. */
async function measure(page: Page, name: string, recipe: object, files: JSHandle<File[]>, later?: JSHandle<File[]>) {
  let peak = 0;
  // A process may end between being listed and being read.
  const watch = setInterval(() => megabytes(page.context().browser()!).then((used) => (peak = Math.max(peak, used)), () => {}), 500);
  const { seconds, report, scored, notes, statuses } = await page.evaluate(
    async ({ recipe, files, later }) => {
      const start = performance.now();
      const model = await emberlens.train({ study: "soft-sensor", ...recipe }, files, { backend: "cpu" });
      const seconds = (performance.now() - start) / 1000;
      const predictions = later ? await model.predict(later) : [];
      const statuses: Record<string, number> = {};
      for (const { status } of predictions) statuses[status] = (statuses[status] ?? 0) + 1;
      return { seconds, report: model.report, scored: predictions.test, notes: predictions.notes, statuses };
    },
    { recipe, files, later },
  );
  clearInterval(watch);
  const score = ({ rmse, r2, baseline, coverage }: any) => `RMSE ${rmse.toPrecision(4)}, R² ${r2.toFixed(2)}, the mean ${baseline.toPrecision(4)}, coverage ${coverage.toFixed(3)}`;
  console.log(`${name}: ${score(report.test)}; ${seconds.toFixed(1)} s, ${peak.toFixed(0)} MB`);
  console.log(`  ${report.candidates.map(({ method, rmse }: any) => `${method} ${rmse.toPrecision(3)}`).join(", ")}`);
  if (scored) console.log(`  later: ${score(scored)}; ${JSON.stringify(statuses)}. ${notes.filter((note: string) => note.startsWith("Drift"))}`);
}

/** Through the disk, since handing large fixtures to the page directly would add to its memory. */
function saved(page: Page, fixtures: Fixture[]) {
  const path = ({ name }: Fixture) => test.info().outputPath(name);
  fixtures.forEach((fixture) => writeFileSync(path(fixture), fixture.buffer));
  return picked(page, fixtures.map(path));
}

/** The first four fifths of a file to train on, and the rest. */
async function cut(page: Page, path: string) {
  const [header, ...rows] = readFileSync(path, "utf8").trimEnd().split("\n");
  const part = (rows: string[]) => inPage(page, [text("part.txt", [header, ...rows].join("\n"))]);
  const first = Math.floor(0.8 * rows.length);
  return [await part(rows.slice(0, first)), await part(rows.slice(first))] as const;
}

for (const rows of [2200, 22_000, 220_000]) {
  test(`simulated log of ${rows} rows`, async ({ page }) => {
    await measure(page, `${rows} rows of 20 inputs`, {}, await saved(page, [plantLog(rows, 20)]), await inPage(page, [plantLog(5000, 20, 1)]));
  });
}

test("simulated four-band samples", async ({ page }) => {
  await measure(page, "700 four-band samples", {}, await saved(page, bandImages(100)));
});

test.describe("real data", () => {
  test.skip(!DATA, "EMBERLENS_DATA does not point to the real data");

  test("burner", async ({ page }) => {
    const files = await picked(page, [...burnerClips(), dataFile("burner-video", "equivalence-ratio.csv")]);
    for (const target of ["ER1", "ER2"]) await measure(page, target, { target }, files);
  });

  test("gas turbine", async ({ page }) => {
    await measure(page, "2011–13, then 2014–15", TURBINE, await picked(page, [2011, 2012, 2013].map(year)), await picked(page, [2014, 2015].map(year)));
    for (const number of [2011, 2012, 2013, 2014, 2015]) await measure(page, `${number}`, TURBINE, await picked(page, [year(number)]));
    await measure(page, "four fifths of 2011, then the rest", TURBINE, ...(await cut(page, year(2011))));
  });

  test("debutanizer", async ({ page }) => {
    const path = dataFile("plant-tables", "debutanizer.txt");
    await measure(page, "debutanizer", { target: "y" }, await picked(page, [path]));
    await measure(page, "four fifths of it, then the rest", { target: "y" }, ...(await cut(page, path)));
  });

  test("furnace logs", async ({ page }) => {
    const folder = dataFile("plant-tables", "furnace-nox");
    const logs = readdirSync(folder).filter((name) => name.endsWith(".csv"));
    await measure(page, "furnace NOx", { target: "43" }, await picked(page, logs.map((name) => `${folder}/${name}`)));
    const days = logs.sort().map((name) => `${folder}/${name}`);
    await measure(page, "three days of it, then the fourth", { target: "43" }, await picked(page, days.slice(0, 3)), await picked(page, days.slice(3)));
  });

  test("blast furnace and boiler", async ({ page }) => {
    await measure(page, "blast furnace shell", { target: "SKIN_TEMP_AVG" }, ...(await cut(page, dataFile("plant-tables", "blast-furnace-jul-sep.csv"))));
    await measure(page, "boiler", { target: "ergcg_br_fg_o2_c_a_ca_noxz_qt" }, ...(await cut(page, dataFile("plant-tables", "boiler-quoted.csv"))));
  });

  test("LSSVR beside scikit-learn", () => {
    console.log(execFileSync(process.env.EMBERLENS_PYTHON!, [`${import.meta.dirname}/sensor_peer.py`, year(2011)], { encoding: "utf8" }));
  });
});
