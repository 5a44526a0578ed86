import { expect } from "@playwright/test";
import { flame, flameVideo, inPage, png, STATES, text } from "./helpers";
import { button, cells, drop, goTo, settled, summary, table, test } from "./page";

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
  console.log(wrong);
  expect(wrong.length).toBeLessThan(8);
  expect(await propose(rows.slice(0, 1))).toBe("one-class");
});
