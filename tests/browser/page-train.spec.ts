import { expect } from "@playwright/test";
import { unzipSync } from "fflate";
import { flameImages, flameVideo, STATES, text } from "./helpers";
import { button, cells, configure, countCheckpoints, download, drop, goTo, settled, SLOW, table, test } from "./page";

test("from a drop to a prediction, by clicks", async ({ page, browser }) => {
  await drop(page, flameImages(12));
  await settled(page, "36 frames from 36 files");

  await goTo(page, "Train");
  await configure(page, { "CNN steps": 8, "GAN steps": 8, "Batch size": 8, Folds: 1 });
  await button(page, "Train").click();
  await expect(page.getByRole("heading", { name: "The model is ready" })).toBeVisible(SLOW);
  await expect(page.getByRole("region", { name: "Prepare" }).getByAltText("Augmented").first()).toBeVisible();
  await expect(page.getByRole("region", { name: "Generate" }).getByRole("img", { name: /^Losses/ })).toBeVisible();
  await expect(page.getByRole("table", { name: "Generated batches" })).toContainText(/Accepted|Rejected/);
  await expect(page.getByAltText(/^Nearest real frame/).first()).toBeVisible();
  await expect(page.getByRole("img", { name: /^The CNN's training loss/ })).toBeVisible();
  expect(Object.keys(unzipSync((await download(page, "Download generated images")).buffer))).toHaveLength(300);

  await page.getByRole("link", { name: "See the results" }).click();
  const finding = page.getByRole("region", { name: "Finding" });
  await expect(finding).toContainText(/Right on \d+% of .* Always guessing the commonest state gives \d+%/);
  await expect(page.getByRole("region", { name: "Confusion matrix" }).getByRole("rowheader")).toHaveCount(3);
  const model = await download(page, "Save the model");

  await goTo(page, "Use");
  await drop(page, [await flameVideo(browser, "new.mp4", [0, 1, 2], { seed: 5 })]);
  const timeline = page.getByRole("slider", { name: "new.mp4" });
  await expect(timeline).toHaveAttribute("aria-valuetext", "forward", SLOW);
  await timeline.press("End");
  await expect(timeline).toHaveAttribute("aria-valuetext", "back");
  const rows = await table(page, "Download CSV");
  expect(rows).toHaveLength(30);
  expect(rows.filter(([, , time, label]) => label === STATES[Math.floor(Number(time))]).length).toBeGreaterThan(23);

  await test.step("the model outlasts a reload, and knows when labels have changed", async () => {
    await page.reload();
    await goTo(page, "Results");
    await expect(finding).toBeVisible();
    await expect(page.getByText("have changed since")).toHaveCount(0);
    await goTo(page, "Label");
    await cells(page).first().click();
    await page.keyboard.press("0");
    await goTo(page, "Results");
    await expect(page.getByText("have changed since")).toBeVisible();
  });

  await test.step("the saved model opens on its own", async () => {
    await page.getByRole("link", { name: "Emberlens home" }).click();
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Open a model file").click()]);
    await chooser.setFiles(model);
    await expect(page.getByRole("heading", { name: "Use" })).toBeVisible(SLOW);
    await drop(page, flameImages(1, 7));
    await expect(page.getByRole("slider", { name: "3 images" })).toBeVisible(SLOW);
  });
});

test("both of the paper's comparisons run from Results, and are kept", async ({ page }) => {
  await drop(page, flameImages(12));
  await settled(page, "36 frames");
  await goTo(page, "Train");
  await configure(page, { "CNN steps": 2, "GAN steps": 5, "Batch size": 4, Folds: 1, "Repeats of the comparison": 2 });
  await button(page, "Train").click();
  await expect(page.getByRole("heading", { name: "The model is ready" })).toBeVisible(SLOW);
  await goTo(page, "Results");
  await button(page, "Run the paper's comparison").click();
  await expect(page.getByRole("heading", { name: /^At random \(optimistic/ })).toBeVisible(SLOW);
  await button(page, "Compare the generators").click();
  await expect(page.getByText(/^FID: lowest \d/)).toHaveCount(3, SLOW);
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();

  await page.reload();
  await expect(page.getByText(/^FID: lowest \d/)).toHaveCount(3);
  await expect(page.getByText("standard deviation of 2 repeats")).toHaveCount(2);
  // Four augmentations and the baseline, in time order and at random.
  await expect(page.getByRole("region", { name: "The paper's comparison" }).getByRole("listitem")).toHaveCount(10);
});

test("a run pauses, resumes after a reload, and cancels within a second", async ({ page }) => {
  await drop(page, flameImages(8));
  await settled(page, "24 frames");
  await goTo(page, "Train");
  await configure(page, { Augmentation: "Real frames only", "CNN steps": 100_000, "Batch size": 2, Folds: 1 });
  await button(page, "Train").click();
  await expect(page.getByRole("heading", { name: "The quick model is ready" })).toBeVisible(SLOW);
  await expect.poll(() => page.evaluate(countCheckpoints), SLOW).toBeGreaterThan(0);
  await button(page, "Pause").click();
  await expect(page.getByText(/^Paused at/)).toBeVisible();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();

  await page.reload();
  await button(page, "Resume training").click();
  await expect(page.getByRole("img", { name: /^The CNN's training loss/ })).toBeVisible(SLOW);
  await button(page, "Cancel").click();
  await expect(page.getByText("Cancelled.")).toBeVisible({ timeout: 1000 });
  await expect.poll(() => page.evaluate(countCheckpoints)).toBe(0);
  await goTo(page, "Results");
  await expect(page.getByText("the quick model, from a run that did not finish")).toBeVisible();
});

test("an unreadable file, one class and too few frames each get a sentence, and nothing is lost", async ({ page }) => {
  const images = flameImages(6);
  const cutOff = { ...images[0], name: "cut-off.png", buffer: images[0].buffer.subarray(0, 60) };
  await drop(page, [...images.slice(0, 6), cutOff, text("empty.mp4", "")]);
  await settled(page, "6 frames from 6 files");
  const skipped = page.getByRole("region", { name: "Not used" });
  await expect(skipped).toContainText("“cut-off.png” is damaged");
  await expect(skipped).toContainText("“empty.mp4” is empty");

  await goTo(page, "Train");
  await button(page, "Train").click();
  await expect(page.getByRole("alert")).toContainText("Only one class, “forward”", SLOW);

  await goTo(page, "Data");
  await drop(page, images.slice(6, 8));
  await settled(page, "8 frames from 8 files");
  await goTo(page, "Train");
  await button(page, "Train").click();
  await expect(page.getByRole("alert")).toContainText("Too few frames: “normal” has 2", SLOW);
  await goTo(page, "Label");
  await settled(page, "8 of 8 frames labelled");
});

test("the example is marked as simulated, and plays without a video file", async ({ page }) => {
  await page.getByRole("button", { name: /Grate furnace example/ }).click();
  await settled(page, "from 6 files");
  await expect(page.getByRole("banner").getByText("Simulated")).toBeVisible();
  await goTo(page, "Label");
  await expect(page.locator("button.class .chip")).toHaveText([...STATES, "No label"]);
  await button(page, "Timeline").click();
  const picture = page.locator(".stage .frame img");
  const first = await picture.getAttribute("src");
  await button(page, "Play").click();
  await expect(picture).not.toHaveAttribute("src", first!);
});
