import { expect } from "@playwright/test";
import { flame, flameVideo, png, text } from "./helpers";
import { button, cells, confirmNext, drag, drop, goTo, settled, summary, table, test } from "./page";

const images = (count: number) => Array.from({ length: count }, (_, number) => png(`${number + 1}.png`, flame(1, number)));

test("labels made in the grid can be undone, and survive a reload", async ({ page }) => {
  await drop(page, images(11));
  await settled(page, "11 frames");
  await goTo(page, "Label");
  await button(page, "Use forward, normal and back").click();
  await cells(page).nth(0).click();
  await cells(page).nth(2).click({ modifiers: ["Shift"] });
  await cells(page).nth(9).click({ modifiers: ["Control"] });
  await page.keyboard.press("1");

  // Under this filter the next frame is selected as each one leaves.
  await page.getByLabel("Show").selectOption("Unlabelled");
  await page.getByRole("listbox").press("Home");
  for (const key of ["2", "3", "3"]) await page.keyboard.press(key);
  await expect(cells(page)).toHaveCount(4);
  await page.keyboard.press("Control+z");
  await page.keyboard.press("Control+z");
  await page.keyboard.press("Control+Shift+z");
  await button(page, "Vertical").click();
  await page.getByRole("slider", { name: "First guide line" }).press("ArrowLeft");
  await drag(page, page.locator(".preview .frame"), [0.6, 0.5], [0.8, 0.5]);
  await settled(page, "6 of 11 frames labelled");

  await page.reload();
  await expect(page.getByRole("slider", { name: "First guide line" })).toHaveAttribute("aria-valuenow", "39");
  await expect(page.getByRole("slider", { name: "Second guide line" })).toHaveAttribute("aria-valuenow", "80");
  const labels = (await table(page, "Export labels")).map(([file, label]) => `${file} ${label}`);
  expect(labels).toEqual(["1.png forward", "2.png forward", "3.png forward", "4.png normal", "5.png back", "10.png forward"]);
});

test("a recording is labelled by dragging and by hot keys as it plays", async ({ page, browser }) => {
  await drop(page, [await flameVideo(browser, "long.mp4", [0, 0, 1, 1, 2, 2])]);
  await settled(page, "60 frames from 1 file");
  await goTo(page, "Label");
  await button(page, "Use forward, normal and back").click();
  await expect(page.locator("video.ready")).toBeVisible();
  const timeline = page.getByRole("slider", { name: "Timeline" });
  await drag(page, timeline, [0.325, 0.5], [-0.01, 0.5]);
  await page.keyboard.press("1");
  await expect(summary(page)).toHaveText("20 of 60 frames labelled");

  await drag(page, timeline, [0.325, 0.5], [0.325, 0.5]);
  await page.keyboard.press("2");
  await page.keyboard.press("Space");
  await expect.poll(async () => Number(await timeline.getAttribute("aria-valuenow")), { intervals: [50] }).toBeGreaterThan(3);
  await page.keyboard.press("3");
  await expect(summary(page)).toHaveText("60 of 60 frames labelled");
  await expect(button(page, "Play")).toBeVisible();

  // A stroke is saved in many pieces, but undone as one.
  await button(page, "Undo").click();
  expect((await table(page, "Export labels")).map((row) => row[1])).toEqual(["forward", "normal"]);
  await button(page, "Redo").click();
  const painted = await table(page, "Export labels");
  expect(painted.map((row) => row[1])).toEqual(["forward", "normal", "back"]);
  expect(Number(painted[2][2])).toBeGreaterThan(3);

  await settled(page, "60 of 60");
  await page.reload();
  await goTo(page, "Data");
  await page.getByLabel("Take a frame every").selectOption("0.5 s");
  await settled(page, "12 frames from 1 file");
  await button(page, "Crop region").click();
  const region = page.getByRole("application", { name: "Crop region" });
  await drag(page, region, [0.2, 0.2], [0.7, 0.8]);
  await region.press("Shift+ArrowRight");
  await expect(page.getByText("51% wide and 60% high, 20% from the left")).toBeVisible();
  await button(page, "Apply crop").click();
  await expect(button(page, "Apply crop")).toBeDisabled();
  await settled(page, "12 frames from 1 file");
  await goTo(page, "Label");
  expect(await table(page, "Export labels")).toEqual(painted);
});

test("a table may come before its files, and its labels stay text", async ({ page }) => {
  await drop(page, [text("labels.csv", "file,label\n1.png,<b>x</b>\n2.png,High\n3.png,HIGH \n4.png,=1+1\n")]);
  await expect(page.getByRole("region", { name: "Not used" })).toContainText("4 rows");
  await expect(button(page, "Choose files")).toBeVisible();
  await drop(page, images(4));
  await settled(page, "4 frames");
  await expect(page.getByRole("region", { name: "Not used" })).toHaveCount(0);
  await goTo(page, "Label");
  await expect(page.locator("button.class .chip")).toHaveText(["<b>x</b>", "High", "=1+1", "No label"]);
  await expect(cells(page).first()).toContainText("<b>x</b>");
  await expect(page.locator("main b")).toHaveCount(0);
  expect((await table(page, "Export labels")).map((row) => row[1])).toEqual(["<b>x</b>", "High", "High", "'=1+1"]);

  await button(page, "Edit").click();
  await page.getByLabel("Name of =1+1").fill("high");
  await page.keyboard.press("Enter");
  await button(page, "Remove <b>x</b>").click();
  expect((await table(page, "Export labels")).map((row) => row[1])).toEqual(["High", "High", "High"]);
});

test("a file dropped again keeps its labels, and another of the same name is kept beside it", async ({ page }) => {
  // Bytes after a PNG's end are ignored, so all are of one size, as a camera's BMPs are.
  const [first, second, third] = images(3).map((image) => ({ ...image, buffer: Buffer.concat([image.buffer], 40_000) }));
  await drop(page, [first, text("labels.csv", "file,label\n1.png,kept\n")]);
  await settled(page, "1 frame from 1 file");
  await drop(page, [first, second]);
  await settled(page, "2 frames from 2 files");
  await drop(page, [{ ...first, buffer: third.buffer }]);
  await settled(page, "3 frames from 3 files");
  await expect(cells(page)).toHaveText(["1 (2).png", "1.pngkept", "2.png"]);

  await cells(page).first().click();
  confirmNext(page);
  await button(page, "Remove").click();
  await settled(page, "2 frames from 2 files");
  await page.reload();
  await expect(cells(page)).toHaveText(["1.pngkept", "2.png"]);
});
