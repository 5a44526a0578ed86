// A short run of every study, for the tests of where Emberlens runs.

import { type Browser, expect } from "@playwright/test";
import { flameImages } from "./helpers";
import { plantLog } from "./sensor";
import { shellClips } from "./shell";
import { plantTable } from "./tables";

/** `browser` only encodes the videos. Each study must beat its baseline, and predict after a reload. */
export async function runEveryStudy(page: { evaluate(run: (values: any) => any, values: any): Promise<any> }, browser: Browser) {
  const runs = [
    [{ study: "flame-state", steps: 2, folds: 1 }, flameImages(10)],
    [{ study: "hot-spot", steps: 3, batch: 4 }, await shellClips(browser)],
    [{ study: "emission-risk", steps: 20, folds: 2, repeats: 1 }, [plantTable("plant.csv", 60)]],
    [{ study: "soft-sensor" }, [plantLog(400)]],
  ] as const;
  for (const [recipe, fixtures] of runs) {
    const { test, count } = await page.evaluate(
      async ({ recipe, encoded }) => {
        const files = encoded.map(([name, bytes]: string[]) => new File([(Uint8Array as any).fromBase64(bytes)], name));
        const model = await emberlens.load(await (await emberlens.train(recipe, files, { backend: "cpu", workers: 2 })).save());
        return { test: model.report.test, count: (await model.predict([files[0]])).length };
      },
      { recipe, encoded: fixtures.map(({ name, buffer }) => [name, buffer.toString("base64")]) },
    );
    expect(test.rmse === undefined ? test.accuracy - test.baseline : test.baseline - test.rmse, recipe.study).toBeGreaterThan(0);
    expect(count).toBeGreaterThan(0);
  }
}
