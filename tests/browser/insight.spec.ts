import { expect } from "@playwright/test";
import { flame, flameImages, flameVideo, inPage, png, STATES, text } from "./helpers";
import { button, cells, download, drop, goTo, settled, summary, table, test, train } from "./page";

const labelTable = (rows: string[]) => text("labels.csv", ["file,label,start,end", ...rows].join("\n"));

test("proposals count only once accepted, and accepting can be undone", async ({ page }) => {
  const images = Array.from({ length: 24 }, (_, number) => png(`${number}.png`, flame(number % 3, number)));
  await drop(page, [...images, labelTable(Array.from({ length: 9 }, (_, number) => `${number}.png,${STATES[number % 3]},,`))]);
  await settled(page, "24 frames");
  await goTo(page, "Label");
  // Leaving cancels the work.
  await button(page, "Propose labels").click();
  await goTo(page, "Data");
  await goTo(page, "Label");
  await button(page, "Propose labels").click();
  await expect(page.getByText("Proposals for 15 frames count only once accepted.")).toBeVisible();
  await expect(page.getByRole("listbox")).toBeFocused();
  const certainties = (await page.locator(".proposed .certainty").allInnerTexts()).map((figure) => parseInt(figure));
  expect(certainties.length).toBeGreaterThan(10);
  expect(certainties).toEqual(certainties.toSorted((first, second) => first - second));
  expect(await table(page, "Export labels")).toHaveLength(9);

  await page.getByRole("listbox").press("Home");
  for (const key of ["Enter", "Shift+ArrowRight", "Enter"]) await page.keyboard.press(key);
  await expect(summary(page)).toHaveText("12 of 24 frames labelled");
  await button(page, "Accept all").click();
  await expect(summary(page)).toHaveText("24 of 24 frames labelled");
  await expect(page.locator(".proposed")).toHaveCount(0);
  const rows = await table(page, "Export labels");
  expect(rows.map(([, label]) => label)).toEqual(rows.map(([file]) => STATES[parseInt(file) % 3]));

  await page.keyboard.press("Control+z");
  await page.getByLabel("Show").selectOption("Proposed");
  await expect(cells(page)).toHaveCount(12);
  await button(page, "Discard proposals").click();
  await expect(page.locator(".proposed")).toHaveCount(0);
  await expect(summary(page)).toHaveText("12 of 24 frames labelled");
});

test("proposals follow the changes of state in a recording, from one label a state", async ({ page, browser }) => {
  const states = [0, 0, 1, 1, 2, 2, 0, 0];
  const video = await flameVideo(browser, "long.webm", states);
  const propose = async (rows: string[]) =>
    page.evaluate((files) => emberlens.propose(files).catch((error: any) => error.code), await inPage(page, [video, labelTable(rows)]));
  const rows = STATES.map((label, state) => `long.webm,${label},${2 * state + 0.45},${2 * state + 0.55}`);
  const proposals = await propose(rows);
  expect(proposals).toHaveLength(77);
  const wrong = proposals.filter(({ frame, label }: any) => label !== STATES[states[Math.floor(frame / 10)]]);
  expect(wrong.length).toBeLessThan(8);
  expect(await propose(rows.slice(0, 1))).toBe("one-class");
});

test("the heat map lies on the flame, and the Results step saves ONNX", async ({ page }) => {
  await drop(page, [...flameImages(10), png("normal/mislabelled.png", flame(0, 77))]);
  await settled(page, "31 frames");
  await train(page, { "CNN steps": 5, Augmentation: "Real frames only" });
  await goTo(page, "Results");
  const onnx = await download(page, "Save as ONNX");
  expect(onnx.name).toMatch(/\.onnx$/);
  expect(onnx.buffer.includes("Output `probabilities`")).toBe(true);

  /** Of the strongest patch's middle, from 0 at the top to 1. */
  const warmestHeight = async () => {
    const map = page.getByRole("img", { name: "Where the model looked" });
    await expect(map).toBeVisible();
    const strengths = await map.locator("i").evaluateAll((patches) => patches.map((patch) => Number(patch.style.opacity)));
    const side = Math.sqrt(strengths.length);
    return (Math.floor(strengths.indexOf(Math.max(...strengths)) / side) + 0.5) / side;
  };
  await page.getByLabel("Show where the model looked").check();
  expect(await warmestHeight()).toBeLessThan(0.4);

  await goTo(page, "Use");
  await drop(page, [png("1.png", flame(2, 500)), png("2.png", flame(0, 501))]);
  await page.getByLabel("Show where the model looked").check();
  expect(await warmestHeight()).toBeGreaterThan(0.6);
  await page.getByRole("slider").press("End");
  await expect.poll(warmestHeight).toBeLessThan(0.4);
});
