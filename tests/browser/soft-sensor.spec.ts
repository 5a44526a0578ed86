import { existsSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import { flameVideo, inPage, text } from "./helpers";
import { button, download, drag, drop, goTo, SLOW, test, train as trainWith } from "./page";
import { bandImages, plantLog } from "./sensor";

const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

async function train(page: Page, settings: Record<string, string | number> = {}) {
  await trainWith(page, settings);
  await goTo(page, "Results");
}

test("from a dropped log to predictions, by clicks", async ({ page }) => {
  await drop(page, [plantLog(600)]);
  await expect(page.getByLabel("Study")).toHaveValue(/Soft sensor/);
  await goTo(page, "Label");
  await page.getByLabel("Correct to a reference oxygen level").selectOption("By the oxygen in “O2”");
  await expect(region(page, "Target")).toContainText("corrected to 6% oxygen");
  await page.getByLabel("Correct to a reference oxygen level").selectOption("No: as measured");

  await train(page);
  await expect(page.locator(".finding")).toHaveText(/^“NOx.*” is typically off by [01]\.\d+ mg\/m³ .* on the last 120 rows/);
  await expect(region(page, "Finding")).toContainText("follows “O2” by 5 min");
  await expect(region(page, "Inputs that matter most").getByRole("row").last()).toContainText("=Damper");
  const trace = region(page, "Measured and predicted");
  await trace.scrollIntoViewIfNeeded();
  await drag(page, trace.locator(".brush"), [0.3, 0.5], [0.55, 0.5]);
  await expect(trace).toContainText(/3\d of 120 samples/);
  await button(page, "Show all").click();
  await expect(trace).toContainText("120 of 120 samples");

  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  await page.reload();
  await goTo(page, "Use");
  await drop(page, [text("new.csv", "=Damper,O2,Load\n6,6,6\n60,6,6")]);
  await expect(region(page, "Predictions").getByRole("row").last()).toContainText("=Damper");
  const lines = (await download(page, "Download CSV")).buffer.toString().trim().split(/\r?\n/);
  expect(lines.slice(1)).toEqual([expect.stringMatching(/^new.csv,1,20[12]\.\d+,[\d.]+,[\d.]+,,valid,$/), expect.stringMatching(/,'=Damper,valid,'=Damper: out-of-range$/)]);
});

test("the radicals example runs through every step, and is called simulated", async ({ page }) => {
  await page.getByRole("button", { name: /Flame radicals example/ }).click();
  await expect(page.getByText("672 frames from 672 files, and 1 table")).toBeVisible(SLOW);
  await goTo(page, "Label");
  await expect(region(page, "Target")).toContainText("the bands OH, CN, CH, C2");
  await train(page, { Folds: 1 });
  await expect(page.locator(".finding")).toHaveText(/1 group that it had never seen.* The data is simulated\.$/);
  await expect(region(page, "Boltzmann ensemble").getByRole("img", { name: "A filter" })).toHaveCount(12);
  await expect(region(page, "Candidates side by side").getByRole("row")).toHaveCount(8);
  await button(page, "Run the stability study").click();
  await expect(page.getByRole("img", { name: /^Stability/ })).toBeVisible(SLOW);
  await goTo(page, "Use");
  await button(page, "Try new simulated data").click();
  await expect(page.locator(".finding")).toHaveText(/^21 predictions.*Simulated$/);
  await expect(region(page, "Predictions")).toContainText(/is typically off by [012]\.\d+ mg\/m³/);
});

test("a script gets the same model from any number of workers, and again after saving", async ({ page }) => {
  const [log, later] = [await inPage(page, [plantLog(400)]), await inPage(page, [plantLog(1500, 3, 1)])];
  const found = await page.evaluate(
    async ({ log, later }) => {
      const train = (workers: number) => emberlens.train({ study: "soft-sensor" }, log, { backend: "cpu", workers });
      const models = [await train(1), await emberlens.load(await (await train(3)).save())];
      const [first, second] = [await models[0].predict(later), await models[1].predict(later)];
      const cause = await models[0].predict([new File(["Load,x\n1,2"], "a.csv")]).catch((error: Error) => error.message);
      return { report: models[0].report, first, second, test: first.test, cause };
    },
    { log, later },
  );
  expect(found.report.inputs).toEqual(["Load", "O2", "=Damper"]);
  expect(found.report.test.rmse).toBeLessThan(0.2 * found.report.test.baseline);
  expect(found.first).toEqual(found.second);
  const { file, row, low, value, high } = found.first[1499];
  expect([file, row, low < value && value < high]).toEqual(["log.csv", 1499, true]);
  expect(found.test.coverage).toBeGreaterThan(0.8);
  expect(found.cause).toContain("“O2”");
});

test("a script's missing band or reading names its sample", async ({ page }) => {
  const files = bandImages(3).filter(({ name }) => name !== "s4-CH.png");
  files.push(text("readings.csv", files.pop()!.buffer.toString().replace(/^(s9-.*,)[\d.]+$/gm, "$1")));
  const found = await page.evaluate(async (files) => {
    const model = await emberlens.train({ study: "soft-sensor", regressor: "dbm-lssvr", folds: 1 }, files, { backend: "cpu" });
    const code = await model.predict(files.slice(0, 3)).catch((error: any) => error.code);
    return { notes: model.report.notes.join(" "), predictions: await model.predict(files.slice(0, 4)), code };
  }, await inPage(page, files));
  expect(found.notes).toMatch(/“s4” has no image of band “CH”.*“s9” has no reading/);
  expect(found.predictions.map(({ file, sample }: any) => [file, sample])).toEqual(files.slice(0, 4).map(({ name }) => [name, "s0"]));
  expect(found.code).toBe("missing-band");
});

test("video is joined to a log on the page, at a time that is estimated or set", async ({ page, browser }) => {
  const states = [..."0121002210112020122100201102212010021120"].map(Number);
  const row = (second: number) => {
    const [now, then] = [20, 23].map((start) => states[second - start] ?? 1);
    return `${new Date(Date.UTC(2025, 2, 1, 10, 0, second)).toISOString()},${now + (second % 5) / 20},${100 + 10 * then + (second % 3)}`;
  };
  const log = ["time,height,NOx", ...Array.from({ length: 90 }, (_, second) => row(second))];
  await drop(page, [await flameVideo(browser, "camera.mp4", states), text("log.csv", log.join("\n"))]);
  await expect(page.getByText("from 1 file, and 1 table")).toBeVisible();
  await goTo(page, "Label");
  const joining = region(page, "Joining pictures to the log");
  await expect(joining).toContainText(/start at 2025-03-01 10:00:(19|20) \(estimated\), and the analyser reads 3 s later \(estimated\)/);
  await joining.getByLabel("Time of the first frame").fill("2025-03-01T10:00:20");
  await expect(joining).toContainText("start at 2025-03-01 10:00:20, and");
  await train(page);
  await expect(region(page, "Pictures, table or both").getByRole("rowheader")).toHaveText(["Pictures and table", "Pictures alone", "Table alone"]);
});

test("the Boltzmann machines learn on WebGPU what they learn on the CPU", async ({ page }) => {
  test.skip(!existsSync(new URL("../../dist/worker-webgpu.js", import.meta.url)), "The quick build has no WebGPU worker");
  const [cpu, webgpu] = await page.evaluate(async (files) => {
    const recipe = { study: "soft-sensor", regressor: "dbm-lssvr", folds: 1, steps: 4 };
    const train = async (backend: string) => (await emberlens.train(recipe, files, { backend })).report;
    return [await train("cpu"), await train("webgpu")];
  }, await inPage(page, bandImages(3)));
  expect(webgpu.backend).toBe("webgpu");
  expect(Math.abs(webgpu.test.rmse / cpu.test.rmse - 1)).toBeLessThan(0.25);
});

test("a page of notes beside a log does not choose the study", async ({ page }) => {
  await drop(page, [text("about.txt", "1. Load\n2. O2\n3. Damper\n"), plantLog(3000)]);
  await expect(page.getByLabel("Study")).toHaveValue(/Soft sensor/);
});
