import { expect, type Page } from "@playwright/test";
import { inPage, text } from "./helpers";
import { button, download, drop, goTo, settled, SLOW, table, test, train } from "./page";
import { DATA, dataFile, picked } from "./real-data";
import { plantTable } from "./tables";

async function score(page: Page, reviewer: number, fields: Record<string, string | number>) {
  for (const [name, value] of Object.entries(fields)) {
    const field = page.getByRole("group", { name: `Reviewer ${reviewer}` }).getByLabel(name, { exact: true });
    await field.fill(String(value));
    await field.blur();
  }
}

test("from a dropped table to a warning, by clicks", async ({ page }) => {
  await drop(page, [plantTable("plant.csv", 60)]);
  await settled(page, "60 rows, 4 columns");
  await expect(page.getByLabel("Study")).toHaveValue(/Emission risk/);
  await expect(page.getByRole("row", { name: /^Heat/ })).toContainText("°C");

  await goTo(page, "Label");
  const levels = page.getByRole("list", { name: "Rows in each level" }).getByRole("listitem");
  await expect(levels).toHaveCount(5);
  await button(page, "Remove a level").click();
  await expect(levels).toHaveCount(4);
  const [limit, before] = [page.getByRole("slider", { name: "Limit 3" }), await levels.last().innerText()];
  const box = (await limit.boundingBox())!;
  await page.mouse.move(box.x + 9, box.y + 60);
  await page.mouse.down();
  await page.mouse.move(box.x + 150, box.y + 60, { steps: 4 });
  await page.mouse.up();
  await expect(levels.last()).not.toHaveText(before, { useInnerText: true });
  await expect(levels.last()).toContainText(`from ${await limit.getAttribute("aria-valuenow")}:`);

  await train(page, { Repeats: 1 });
  await goTo(page, "Results");
  await expect(page.locator(".finding")).toHaveText(/^Right on [7-9]\d% of 60 rows it had never seen/);
  await expect(page.getByRole("region", { name: "Did virtual rows help?" })).toContainText(/Virtual rows .*with them and/);
  await expect(page.getByRole("region", { name: "Inputs that matter most" }).getByRole("listitem").first()).toContainText("Heat");
  await page.getByRole("slider").fill("60");
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();

  await goTo(page, "Use");
  await drop(page, [text("new.csv", "Fuel,=Oxygen,Heat\nwood,8,990\n<b>x</b>,8,855\nwood,80,990\n")]);
  await expect(page.locator(".finding")).toContainText("1 of 3 rows warned of as “very high”");
  await expect(page.getByRole("table", { name: "Predictions" }).getByRole("row").nth(2)).toContainText(/very high.*Warning.*Heat 855/);
  const rows = await table(page, "Download CSV");
  expect(rows.map((row) => row.slice(1, 4))).toEqual([["1", "low", "false"], ["2", "very high", "true"], ["3", "low", "false"]]);
  expect(rows[2].slice(-3)).toEqual(["'=Oxygen", "valid", "'=Oxygen: out-of-range"]);

  await page.reload();
  await goTo(page, "Results");
  await expect(page.getByRole("slider")).toHaveValue("60");
  await expect(page.getByText("have changed since")).toHaveCount(0);
  await goTo(page, "Label");
  await page.getByRole("checkbox", { name: "Fuel" }).uncheck();
  await goTo(page, "Results");
  await expect(page.getByText("have changed since this model")).toBeVisible();
});

test("reviewers reject one set of virtual rows and accept the next", async ({ page }) => {
  await page.getByRole("button", { name: /Incinerator dioxin example/ }).click();
  await settled(page, "70 rows, 101 columns");
  await expect(page.getByRole("banner").getByText("Simulated")).toBeVisible();
  await train(page, { "Added rows": "Virtual rows", Folds: 1 });
  await expect(page.getByText("expert review of the virtual rows was skipped")).toBeVisible();
  await expect(button(page, "Reject and draw again")).toBeDisabled();
  const first = (await download(page, "Download the virtual rows")).buffer.toString();
  expect(first.split("\n")[0]).toMatch(/,virtual$/);

  await score(page, 1, { Name: "<b>Shift</b>", PCA: 60, "t-SNE": 60, Densities: 60 });
  await expect(button(page, "Accept")).toBeDisabled();
  await button(page, "Reject and draw again").click();
  await expect(page.getByText("The last virtual rows were rejected")).toBeVisible(SLOW);
  expect((await download(page, "Download the virtual rows")).buffer.toString()).not.toBe(first);

  await score(page, 1, { PCA: 60, "t-SNE": 60, Densities: 60 });
  await button(page, "Add a reviewer").click();
  await score(page, 2, { Name: "Laboratory", Weight: 3, PCA: 90, "t-SNE": 80, Densities: 70 });
  await expect(page.getByText("The weighted mean is 75.0.")).toBeVisible();
  await button(page, "Accept").click();
  await expect(page.getByText("2 reviewers accepted the virtual rows")).toBeVisible(SLOW);
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  await page.reload();
  await goTo(page, "Results");
  await expect(page.getByRole("table", { name: "Reviews" }).getByRole("row")).toHaveText([/Reviewer/, /<b>Shift<\/b>.*Rejected/, /Accepted/, /Laboratory.*Accepted/]);
});

test("the benchmark example runs the paper's comparisons", async ({ page }) => {
  await page.getByRole("button", { name: /Iris benchmark/ }).click();
  await settled(page, "150 rows, 5 columns");
  await train(page, { Repeats: 1, Folds: 2, "GAN steps": 40 });
  await goTo(page, "Results");
  await expect(page.locator(".finding")).toHaveText(/^Right on 9\d%/);
  await button(page, "Run the paper's comparisons").click();
  const comparisons = page.getByRole("region", { name: "The paper's comparisons" });
  await expect(comparisons.getByRole("row")).toHaveCount(8, SLOW);
  await expect(comparisons.getByRole("img")).toHaveCount(3);
});

test("dates that could be read two ways are asked about, and results are joined to a log", async ({ page }) => {
  const hours = Array.from({ length: 24 * 12 }, (_, hour) => hour);
  const heat = (hour: number) => 900 + 50 * Math.sin(hour / 9);
  const log = hours.map((hour) => `${new Date(Date.UTC(2024, 2, 1, hour)).toISOString()},${heat(hour).toFixed(1)},${(hour * 7) % 11}`);
  const results = [2, 3, 5, 6, 7, 9, 10, 12].flatMap((day) => [6, 18].map((hour) => `${day}/3/2024 ${hour}:00,${(50 / heat(24 * day - 24 + hour)).toFixed(5)}`));
  await drop(page, [text("log.csv", ["time,heat,air", ...log].join("\n")), text("results.csv", "time,dioxin\n1/2/2024 6:00,0.05\n")]);
  await page.getByLabel("Study").selectOption({ label: "Emission risk" });
  await button(page, "results.csv").click();
  await expect(page.getByRole("alert")).toContainText("1/2/2024");
  await page.getByLabel("Dates").selectOption("Day first");
  await settled(page, "1 row, 2 columns");
  await button(page, "Remove").click();

  await drop(page, [text("results.csv", ["time,dioxin", ...results].join("\n"))]);
  await button(page, "results.csv").click();
  await page.getByLabel("Dates").selectOption("Day first");
  await goTo(page, "Label");
  await expect(page.getByText("16 of 16 rows can be learned from")).toBeVisible();
  await expect(page.getByRole("checkbox", { name: "heat" })).toBeChecked();
  await expect(page.getByLabel("Minutes of log for each result")).toBeVisible();
});

test("scripts train, predict, generate and reload", async ({ page }) => {
  const files = await inPage(page, [plantTable("plant.csv", 50), plantTable("a.csv", 3, 1), plantTable("b.csv", 2, 2), text("short.csv", "Heat,Fuel\n900,wood\n910,wood")]);
  const found = await page.evaluate(async ([plant, first, second, short]) => {
    const steps: number[] = [];
    const onProgress = (event: any) => event.stage === "fit" && steps.push(event.step);
    const recipe = { study: "emission-risk", target: "Dioxin", augment: "gan", steps: 30, repeats: 1, risk: { limits: [0.05] } };
    const model = await emberlens.train(recipe, [plant], { workers: 1, onProgress });
    const again = await emberlens.load(await (await emberlens.train(recipe, [plant], { workers: 2 })).save());
    const [generated] = await model.generate("high", 4);
    const refusal = (work: Promise<unknown>) => work.then(() => "none", (error) => `${error.code}: ${error.message}`);
    return {
      steps,
      report: model.report,
      results: await model.predict([second, first]),
      reloaded: await again.predict([second, first]),
      generated: await emberlens.inspect(generated),
      refusals: [await refusal(model.predict([short])), await refusal(emberlens.train({ ...recipe, target: "NOx" }, [plant]))],
    };
  }, files);
  expect(found.steps).toEqual(Array.from({ length: 30 }, (_, step) => step + 1));
  expect(found.report).toMatchObject({ backend: "cpu", classes: ["low", "high"], inputs: ["Heat", "=Oxygen", "Fuel"] });
  expect(found.report.test.accuracy).toBeGreaterThan(found.report.test.baseline + 0.15);
  expect(found.report.notes.join()).toContain("review of the virtual rows was skipped");
  expect(found.results.map((result: any) => `${result.file} ${result.row}`)).toEqual(["b.csv 0", "b.csv 1", "a.csv 0", "a.csv 1", "a.csv 2"]);
  expect(found.reloaded).toEqual(found.results);
  expect(found.generated).toMatchObject({ rows: 4, columns: ["Heat", "=Oxygen", "Fuel", "Dioxin", "virtual"].map((name) => ({ name })) });
  expect(found.refusals).toEqual([expect.stringMatching(/^unknown-column: .*“=Oxygen”/), expect.stringMatching(/^unknown-column: .*“NOx”/)]);
});

test("the real Wine table, which has no header, is learned as it is", async ({ page }) => {
  test.skip(!DATA, "EMBERLENS_DATA does not point to the real data");
  const files = await picked(page, [dataFile("uci", "wine.csv")]);
  const report = await page.evaluate(async (files) => (await emberlens.train({ study: "emission-risk", repeats: 1 }, files)).report, files);
  expect(report).toMatchObject({ target: "14", classes: ["1", "2", "3"], holdout: { order: "unordered", rows: 178 } });
  expect(report.test.accuracy).toBeGreaterThan(0.95);
});
