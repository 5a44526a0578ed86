// Every screen of every study, in both languages and themes, and what can be taken away from its results.

import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { type Browser, expect, type Page } from "@playwright/test";
import { expectAccessible, expectChinese } from "./access";
import { type Fixture, flameImages, text } from "./helpers";
import { button, configure, download, drop, goHome, goTo, pick, saved, table, test, train } from "./page";
import { bandImages, plantLog } from "./sensor";
import { shellClips } from "./shell";
import { plantTable } from "./tables";

const NAME = "<img src=x> =1+1";

interface Study {
  files(browser: Browser): Promise<Fixture[]> | Fixture[];
  study: string;
  settings: Record<string, number>;
  hasPictures: boolean;
}

const STUDIES: Record<string, Study> = {
  "flame state": { files: () => flameImages(10), study: "Flame state", settings: { "CNN steps": 2, Folds: 1 }, hasPictures: true },
  "hot spot": { files: shellClips, study: "Hot spot: an alarm from video", settings: { "Training steps": 3, "Batch size": 4 }, hasPictures: true },
  "emission risk": { files: () => [plantTable("plant.csv", 60)], study: "Emission risk", settings: { "GAN steps": 40, Folds: 2, Repeats: 1 }, hasPictures: false },
  "a log's soft sensor": { files: () => [plantLog(400)], study: "Soft sensor: a number", settings: {}, hasPictures: false },
  "a camera's soft sensor": { files: () => bandImages(3), study: "Soft sensor: a number", settings: { "Most epochs": 2 }, hasPictures: true },
};

async function settle(page: Page) {
  await expect(page.locator(".waiting, .task")).toHaveCount(0);
}

async function inspect(page: Page) {
  for (const [colorScheme, other] of [["light", "中文"], ["dark", "English"]] as const) {
    await page.emulateMedia({ colorScheme });
    await settle(page);
    await page.locator("details:not(.menu)").evaluateAll((all) => all.forEach((details) => details.setAttribute("open", "")));
    await expectAccessible(page);
    expect.soft(await page.locator("main").evaluate((main) => main.scrollWidth - main.clientWidth), page.url()).toBe(0);
    if (other === "English") await expectChinese(page);
    await button(page, other).click();
  }
  await settle(page);
}

async function open(page: Page, { name, buffer }: Fixture) {
  const path = test.info().outputPath(name.replace(/[^\w.]/g, "_"));
  writeFileSync(path, buffer);
  const opened = await page.context().newPage();
  await opened.goto(pathToFileURL(path).href);
  return opened;
}

async function saveChart(page: Page, place: number, choice: string) {
  await page.locator(".savable > .menu > summary").nth(place).press("Enter");
  return download(page, choice);
}

for (const [title, { files, study, settings, hasPictures }] of Object.entries(STUDIES)) {
  test(`${title}: every screen, the report and the charts`, async ({ page, browser }) => {
    const fixtures = await files(browser);
    await drop(page, fixtures);
    await expect(page.getByLabel("Study")).toHaveValue(study);
    await page.getByLabel("Project name").fill(NAME);
    await settle(page);
    await train(page, settings);
    for (const step of ["Data", "Label", "Train", "Use", "Results"]) {
      await goTo(page, step);
      if (step === "Use") await drop(page, fixtures.slice(0, fixtures.length > 4 ? 4 : 1));
      if (step === "Use") await expect(page.locator(".drop.wide")).toBeVisible();
      await inspect(page);
    }

    const charts = await page.locator(".savable").count();
    expect(charts).toBeGreaterThan(2);
    await expect(page.locator(":is(.chart, .bars, .confusion, .tracks):not(.savable *)")).toHaveCount(0);
    for (let place = 0; place < charts; place++) {
      const rows = (await saveChart(page, place, "Save the data as CSV")).buffer.toString().trim().split("\n");
      expect(rows.slice(1).join()).toMatch(/\d/);
      expect(rows.join("\n")).not.toMatch(/(^|,)=/m);
      const drawing = await page.evaluate((svg) => {
        const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
        return { faults: parsed.querySelectorAll("parsererror, foreignObject").length + svg.split("var(").length - 1, texts: parsed.querySelectorAll("text").length };
      }, (await saveChart(page, place, "Save as SVG")).buffer.toString());
      expect(drawing.faults).toBe(0);
      expect(drawing.texts).toBeGreaterThan(2);
      // Chromium allows ten downloads a second.
      await page.waitForTimeout(200);
    }
    const { width } = (await page.locator(".savable").first().boundingBox())!;
    expect((await saveChart(page, 0, "Save as PNG")).buffer.readUInt32BE(16)).toBeGreaterThan(2 * width);

    await page.getByLabel("Report", { exact: true }).click();
    const report = await open(page, await download(page, "Save the report"));
    await expect(report.getByRole("heading", { level: 1 })).toHaveText(NAME);
    await expect(report.locator(".finding")).toHaveText((await page.locator(".finding").textContent())!);
    await expect(report.locator("h2")).toContainText(["Data and split", "Notes and limits", "Method", "Recipe"]);
    await expect(report.locator("dl").last()).toContainText(/Seed0.*Emberlens \d/);
    await expect(report.locator("script, link, button, input, a, video")).toHaveCount(0);
    const pictures = await report.locator("img").evaluateAll((all: HTMLImageElement[]) => all.map(({ src, naturalWidth }) => src.startsWith("data:") && naturalWidth > 0));
    expect([pictures.length > 0, pictures.every(Boolean)]).toEqual([hasPictures, true]);
    await expectAccessible(report);

    await button(page, "中文").click();
    await page.getByLabel("报告", { exact: true }).click();
    await page.getByLabel("包含现场图像").uncheck();
    const bare = await download(page, "保存报告");
    expect(bare.buffer.toString()).not.toMatch(/<img |data:image|blob:/);
    await expectChinese(await open(page, bare));
  });
}

test("the screens outside a project, and the lab sheets", async ({ page }) => {
  await inspect(page);
  for (const address of ["speed", "lab/flame-state", "lab/hot-spot", "lab/emission-risk", "lab/soft-sensor", 'recipe/{"study":"hot-spot"}']) {
    await page.goto(`#/${address}`);
    await expect(page.getByRole("heading", { level: 1 })).not.toContainText("working model");
    await inspect(page);
  }
});

test("a chart's data is what it shows", async ({ page }) => {
  await drop(page, [plantLog(4000)]);
  await train(page, {});
  await goTo(page, "Results");
  const rmse = Number((await page.locator(".measure").first().textContent())!);
  await page.getByLabel("Save the chart “Held-out readings and their predictions”").click();
  const errors = (await table(page, "Save the data as CSV")).map(([, measured, predicted]) => (Number(measured) - Number(predicted)) ** 2);
  expect(errors.length).toBeGreaterThan(700);
  expect(Math.sqrt(errors.reduce((sum, error) => sum + error) / errors.length) / rmse).toBeCloseTo(1, 1);
});

test("in a Chinese browser the page and its errors start in Chinese, and a choice of English is kept", async ({ browser }) => {
  const page = await browser.newPage({ locale: "zh-CN" });
  await page.goto("./");
  await expect(page.locator("html")).toHaveAttribute("lang", "zh-CN");
  const refusal = await page.evaluate(() => emberlens.inspect(new File([], "a.mp4")).catch(({ code, message }: any) => [code, message]));
  expect(refusal).toEqual(["empty-file", "“a.mp4”是空文件。请从来源处重新复制。"]);
  await button(page, "English").click();
  await page.reload();
  await expect(page.getByRole("heading", { name: "Your projects" })).toBeVisible();
  await page.close();
});

test("a recipe travels as a file or a link, with nothing of the data in it", async ({ page }) => {
  await drop(page, [plantTable("plant.csv", 60)]);
  await goTo(page, "Label");
  await page.getByLabel("Target").selectOption("Heat");
  await page.getByLabel("Fuel").uncheck();
  await goTo(page, "Train");
  await configure(page, { Trees: 30, Seed: 7 });
  const [file, link] = [await download(page, "Save the recipe"), await page.getByLabel("Link to the recipe").inputValue()];
  expect(JSON.parse(file.buffer.toString())).toEqual({ study: "emission-risk", seed: 7, risk: { trees: 30 } });
  expect(decodeURIComponent(link)).toContain(`#/recipe/${file.buffer}`);

  await button(page, "Back to the defaults").click();
  await pick(page, "Open a recipe", [text("other.json", '{"study":"hot-spot"}')]);
  await expect(page.getByRole("alert")).toContainText("another study");
  await pick(page, "Open a recipe", [file]);
  await expect(page.getByLabel("Trees")).toHaveValue("30");
  await saved(page);

  await page.goto(link);
  await page.getByRole("button", { name: "Iris benchmark" }).click();
  await goTo(page, "Train");
  await configure(page, {});
  await expect(page.getByLabel("Seed")).toHaveValue("7");
  await saved(page);
  await goHome(page);
  await page.goto(link.slice(0, -4));
  await expect(page.getByRole("alert")).toContainText("cut off");
  await drop(page, [text("wrong.json", '{"study":"hot-spot","folds":99}')]);
  await expect(page.getByRole("alert")).toContainText("“folds” is 99");
});
