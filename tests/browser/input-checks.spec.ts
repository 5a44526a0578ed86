import { expect } from "@playwright/test";
import { inPage } from "./helpers";
import { download, drop, goTo, settled, test, train } from "./page";
import { boilerLog, FAULTS } from "./sensor";

const [training, later] = [boilerLog("plant.csv", 400, 0), boilerLog("new.csv", 400, 1, FAULTS)];

test("a script gets each row's status and faults, and null where there is no answer", async ({ page }) => {
  const [sensor, risk] = await page.evaluate(
    async ([training, later]) => {
      const predict = async (study: string) => (await emberlens.train({ study, target: "NOx", augment: "none", folds: 1 }, [training])).predict([later]);
      return [await predict("soft-sensor"), await predict("emission-risk")];
    },
    await inPage(page, [training, later]),
  );
  for (const rows of [sensor, risk]) {
    expect([10, 50, 210, 390].map((row) => rows[row].status)).toEqual(["valid", "substituted", "invalid", "stopped"]);
    expect([10, 50, 90, 130].map((row) => rows[row].faults)).toEqual([
      [],
      [{ input: "Heat", cause: "missing" }],
      [{ input: "Oxygen", cause: "frozen" }],
      [{ input: "Load", cause: "out-of-range" }],
    ]);
    expect(rows[170].faults).toContainEqual({ input: "Wall", cause: "inconsistent" });
  }
  expect(sensor[90].high - sensor[90].low).toBeGreaterThan(3 * (sensor[10].high - sensor[10].low));
  expect(sensor[210]).toMatchObject({ value: null, low: null, high: null });
  expect(risk[390]).toMatchObject({ label: null, probabilities: null, alarm: null });
});

test("the Use step and its CSV name failed tags, a stopped plant and the oxygen correction", async ({ page }) => {
  await drop(page, [training]);
  await settled(page, "400 rows");
  await page.getByLabel("Study").selectOption({ label: "Soft sensor: a number" });
  await goTo(page, "Label");
  await page.getByLabel("Correct to a reference oxygen level").selectOption("By the oxygen in “Oxygen”");
  await train(page, {});
  await goTo(page, "Use");
  await drop(page, [later]);
  const predictions = page.getByRole("region", { name: "Predictions" });
  await expect(predictions.getByRole("status")).toContainText("The last has no value, because the plant is stopped");
  await expect(predictions).toContainText(/stopped in 20 rows.*“Heat” is missing.*corrected to \d+% oxygen/);
  await expect(predictions.getByRole("row").nth(51)).toContainText("Substituted “Heat” is missing");
  await page.screenshot({ path: test.info().outputPath("use.png"), fullPage: true });
  const [header, ...rows] = (await download(page, "Download CSV")).buffer.toString().split(/\r?\n/).map((line) => line.split(","));
  const cells = (row: number) => ["predicted NOx", "status", "faults"].map((name) => rows[row][header.indexOf(name)]);
  expect(cells(210)).toEqual(["", "invalid", "Heat: missing; Wall: missing"]);
  expect(cells(10)).toEqual([expect.stringMatching(/^\d/), "valid", ""]);
  expect(header).toContain("corrected to oxygen (%)");
});

test("four limits typed from left to right stay as typed, and rows without a level are counted", async ({ page }) => {
  await drop(page, [training]);
  await settled(page, "400 rows");
  await page.getByLabel("Study").selectOption({ label: "Emission risk" });
  await goTo(page, "Label");
  const [limits, typed] = [page.getByRole("spinbutton", { name: "Limit", exact: true }), ["215", "225", "232", "240"]];
  await expect(limits).toHaveCount(4);
  for (const [place, limit] of typed.entries()) {
    await limits.nth(place).fill(limit);
    await page.keyboard.press("Tab");
    await expect(page.getByRole("list", { name: "Rows in each level" })).toContainText(limit);
  }
  expect(await limits.evaluateAll((fields: HTMLInputElement[]) => fields.map((field) => field.value))).toEqual(typed);
  await train(page, { "Added rows": "None", Folds: 1 });
  await goTo(page, "Use");
  await drop(page, [later]);
  await expect(page.locator(".finding")).toContainText(/No level can be given for \d+ rows/);
  await page.screenshot({ path: test.info().outputPath("use.png") });
});
