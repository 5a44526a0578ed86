// Both studies of tables on thousands of made-up columns, of which two tell the target.

import { writeFileSync } from "node:fs";
import { seeded } from "../browser/helpers";
import { test } from "../browser/page";
import { picked } from "../browser/real-data";
import { peakMegabytes } from "./memory";

for (const [rows, columns] of [[200, 250], [200, 2000], [200, 10_000], [200, 19_999], [20, 19_999]]) {
  for (const study of ["soft-sensor", "emission-risk"]) {
    test(`${study}, ${rows} × ${columns}`, async ({ page, browser }) => {
      const [random, path] = [seeded(0), test.info().outputPath("wide.csv")];
      const line = () => {
        const cells = Array.from({ length: columns }, random);
        return [...cells, 2 * cells[70] - cells[200] + 0.1 * random()].map((cell) => cell.toFixed(4)).join();
      };
      const header = [...Array.from({ length: columns }, (_, column) => `tag ${column}`), "NOx"].join();
      writeFileSync(path, [header, ...Array.from({ length: rows }, line)].join("\n"));
      const [files, stopWatching, start] = [await picked(page, [path]), peakMegabytes(browser), Date.now()];
      const finding = await page.evaluate(async ({ study, files }) => (await emberlens.train({ study }, files)).report.finding, { study, files });
      console.log(`${study}, ${rows} × ${columns}: ${((Date.now() - start) / 1000).toFixed(1)} s, ${stopWatching()} MB. ${finding}`);
    });
  }
}
