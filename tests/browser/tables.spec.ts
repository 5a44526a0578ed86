import { expect } from "@playwright/test";
import { seeded, text } from "./helpers";
import { button, confirmNext, drop, goTo, settled, test } from "./page";

const stamp = (hour: number) => new Date(Date.UTC(2025, 2, 1, hour)).toISOString().slice(0, 16);
const heat = (hour: number) => 900 + 50 * Math.sin(hour / 9);

function log(zone = "") {
  const rows = Array.from({ length: 24 * 12 }, (_, hour) => `${stamp(hour)}${zone},${hour % 50 === 7 ? -9999 : heat(hour).toFixed(1)},${(hour * 7) % 11}`);
  return text("log.csv", ["Time,Heat,Air", ...rows].join("\n"));
}

function laboratory(samples = 20) {
  const hours = Array.from({ length: samples }, (_, sample) => 12 * sample + 8);
  const rows = hours.map((hour) => `${stamp(hour + 2400).slice(0, 10)},${stamp(hour)},${(50 / heat(hour)).toFixed(5)}`);
  return text("lab.csv", ["Report date,Sampling start,Dioxin", ...rows].join("\n"));
}

test("the join says which column and window it used, and both can be changed, also after an error", async ({ page }) => {
  await drop(page, [log("Z"), laboratory()]);
  await settled(page, "20 rows");
  await goTo(page, "Label");
  const join = page.getByRole("group", { name: "Joining results to the log" });
  await expect(join).toContainText("over the 4 h after its “Sampling start”.");
  await expect(page.getByText("Fault codes in “Heat” (-9999) were taken as missing: 6 cells.")).toBeVisible();

  await expect(join).toContainText("in UTC");
  await join.getByLabel("The laboratory’s clock is").selectOption("2 h ahead of the log’s");
  await expect(join).toContainText("on a clock 2 h ahead of the log’s.");
  await expect(join).not.toContainText("in UTC");

  await join.getByLabel("Minutes of log for each result").fill("180");
  await join.getByLabel("Minutes of log for each result").blur();
  await expect(join).toContainText("over the 3 h after");
  await join.getByLabel("Average the log").selectOption("Before that time");
  await expect(join).toContainText("over the 3 h before");

  await join.getByLabel("Time of each result").selectOption("Report date");
  await expect(page.getByRole("alert")).toContainText("has no row at any of the times");
  await join.getByLabel("Time of each result").selectOption("Sampling start");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a corrected file replaces the first if the user agrees, and otherwise joins it", async ({ page }) => {
  const files = page.getByRole("group", { name: "Tables" }).getByRole("button");
  await drop(page, [laboratory()]);
  await settled(page, "20 rows");
  confirmNext(page);
  await drop(page, [laboratory(21)]);
  await settled(page, "21 rows");
  await page.reload();
  await settled(page, "21 rows");
  await expect(files).toHaveText(["lab.csv"]);

  page.once("dialog", (dialog) => dialog.dismiss());
  await drop(page, [laboratory(22)]);
  await expect(files).toHaveCount(2);
});

test("the lists stay usable when the first choice fails", async ({ page }) => {
  const random = seeded(1);
  const cell = (isFilled: boolean) => (isFilled ? random().toFixed(2) : "");
  const rows = Array.from({ length: 120 }, (_, hour) => [stamp(hour), cell(hour % 4 > 0), cell(hour % 4 > 0), cell(hour % 4 === 0)].join());
  await drop(page, [text("sparse.csv", ["Time,Fan,Layer,Shots", ...rows].join("\n"))]);
  await settled(page, "120 rows");
  await goTo(page, "Label");
  await expect(page.getByRole("alert")).toContainText("No column is left to predict “Shots” from");
  const target = page.getByRole("combobox", { name: "Target" });
  await expect(target.getByRole("option")).toHaveText(["Fan", "Layer", "Shots"]);
  await expect(page.getByRole("checkbox")).toHaveCount(2);
  await target.selectOption("Layer");
  await expect(page.getByRole("checkbox", { name: "Fan" })).toBeChecked();
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a column among thousands can be found and left out", async ({ page }) => {
  const random = seeded(2);
  const tags = Array.from({ length: 5000 }, (_, tag) => `tag${tag}`);
  const rows = Array.from({ length: 20 }, () => [...tags, "Dioxin"].map(() => random().toFixed(4)).join());
  await drop(page, [text("wide.csv", [[...tags, "Dioxin"].join(), ...rows].join("\n"))]);
  await settled(page, "20 rows");
  await goTo(page, "Label");
  await expect(page.getByText("5,000 inputs")).toBeVisible();
  await page.getByLabel("Find columns").fill("tag4999");
  await button(page, "Leave these out").click();
  await expect(page.getByText("4,999 inputs")).toBeVisible();
});
