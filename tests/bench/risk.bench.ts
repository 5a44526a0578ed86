// The emission-risk study through the scripting interface.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { inPage, seeded, text } from "../browser/helpers";
import { test } from "../browser/page";
import { DATA, dataFile, picked } from "../browser/real-data";

const SETS = ["iris", "wine", "ecoli", "steel-plates"];
const study = "emission-risk";

/** Unbalanced levels of a mixture of a few hidden states, of which each column is a noisy view. */
function simulated(rows: number, columns: number) {
  const random = seeded(rows);
  const draw = (count: number) => Array.from({ length: count }, () => random() + random() - 1);
  const loadings = Array.from({ length: columns }, () => draw(6));
  const lines = Array.from({ length: rows }, () => {
    const states = draw(6);
    const cells = loadings.map((loading) => loading.reduce((sum, weight, state) => sum + weight * states[state], 0.2 * random()).toFixed(4));
    return [...cells, `level ${[-0.1, 0.2, 0.5, 0.8].filter((limit) => states[0] + states[1] * states[2] + 0.5 * states[3] > limit).length}`];
  });
  return [[...loadings.map((_, column) => `tag ${column}`), "level"], ...lines].join("\n");
}

test("default run", async ({ page }) => {
  for (const [rows, columns] of [[70, 120], [700, 120], [7000, 40], [70_000, 40]]) {
    const files = await inPage(page, [text("table.csv", simulated(rows, columns))]);
    const start = Date.now();
    const report = await page.evaluate(async ({ files, study }) => (await emberlens.train({ study }, files)).report, { files, study });
    console.log(`${rows} × ${columns}: ${((Date.now() - start) / 1000).toFixed(1)} s, accuracy ${report.test.accuracy.toFixed(3)}, ${report.remedy}`);
  }
});

test("forest fit", async ({ page }) => {
  const paths = [[70, 120], [20_000, 40]].map(([rows, columns]) => {
    const path = test.info().outputPath(`${rows}×${columns}.csv`);
    writeFileSync(path, simulated(rows, columns));
    return path;
  });
  for (const path of DATA ? [dataFile("uci", "steel-plates.csv"), ...paths] : paths) {
    const workers = availableParallelism();
    const ours = await page.evaluate(
      async ({ files, study, workers }) => {
        const seconds: number[] = [];
        for (let turn = 0; turn < 3; turn++) {
          const marks: number[] = [];
          const onProgress = (event: any) => event.stage === "forest" && marks.push(performance.now());
          await emberlens.train({ study, augment: "none", folds: 1 }, files, { workers, onProgress });
          seconds.push((marks[1] - marks[0]) / 1000);
        }
        return seconds.sort((first, second) => first - second)[1];
      },
      { files: await picked(page, [path]), study, workers },
    );
    const theirs = Number(execFileSync(process.env.EMBERLENS_PYTHON!, [`${import.meta.dirname}/forest.py`, path, String(workers)]));
    console.log(`${path.split("/").at(-1)}: ${ours.toFixed(3)} s, scikit-learn ${theirs.toFixed(3)} s, ${(theirs / ours).toFixed(2)}×`);
  }
});

test.describe("UCI", () => {
  test.skip(!DATA, "EMBERLENS_DATA does not point to the real data");

  test("whole sets", async ({ page }) => {
    for (const set of SETS) {
      const [files, start] = [await picked(page, [dataFile("uci", `${set}.csv`)]), Date.now()];
      const report = await page.evaluate(async ({ files, study }) => (await emberlens.train({ study }, files)).report, { files, study });
      const trials = report.trials.map((trial: any) => `${trial.remedy} ${trial.accuracy.toFixed(3)}`).join(", ");
      console.log(`${set}: ${report.test.accuracy.toFixed(3)} in ${((Date.now() - start) / 1000).toFixed(1)} s (${trials})`);
    }
  });

  // Each model is scored on the rows that the cut left out. At most half of a class is taken.
  for (const [cut, sizes] of [["10 rows a class", [10]], ["unbalanced", [20, 8, 4]]] as const) {
    test(`cut to ${cut}`, async ({ page }) => {
      for (const set of SETS) {
        const lines = readFileSync(dataFile("uci", `${set}.csv`), "utf8").trim().split(/\r?\n/);
        const header = set === "steel-plates" ? lines.splice(0, 1) : [];
        const label = (line: string) => line.split(",").at(-1)!;
        const totals: Record<string, number> = {};
        for (let seed = 0; seed < 20; seed++) {
          const random = seeded(seed);
          const shuffled = lines.map((line) => ({ line, key: random() })).sort((first, second) => first.key - second.key);
          const classes = [...new Set(lines.map(label))].map((name) => shuffled.map(({ line }) => line).filter((line) => label(line) === name));
          const kept = classes.map((rows, number) => rows.splice(0, Math.min(sizes[(number + seed) % sizes.length], rows.length >> 1)));
          const files = await inPage(page, [kept, classes].map((rows) => text("rows.csv", [...header, ...rows.flat()].join("\n"))));
          for (const augment of ["none", "auto", "classic", "gan"]) {
            // A remedy that is asked for does not depend on the folds.
            const recipe = { study, seed, augment, folds: augment === "auto" ? undefined : 1 };
            const labels: string[] = await page.evaluate(
              async ({ recipe, files }) => (await (await emberlens.train(recipe, [files[0]])).predict([files[1]])).map((row: any) => row.label),
              { recipe, files },
            );
            const recalls = classes.map((rows) => labels.splice(0, rows.length).filter((said) => said === label(rows[0])).length / rows.length);
            totals[augment] = (totals[augment] ?? 0) + recalls.reduce((sum, recall) => sum + recall) / recalls.length / 20;
          }
        }
        console.log(`${set}, balanced accuracy: ${Object.entries(totals).map(([name, total]) => `${name} ${total.toFixed(4)}`).join(", ")}`);
      }
    });
  }
});
