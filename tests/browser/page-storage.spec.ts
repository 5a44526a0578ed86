import { expect, type Page } from "@playwright/test";
import { flameImages } from "./helpers";
import { button, cells, confirmNext, drop, goTo, settled, summary, table, test } from "./page";

/** Writes a project as version 1 stored it. Users hold such records, so never change them to suit a new release. */
async function storeVersionOne(page: Page, { version = 1, frames = 3 } = {}) {
  await page.route("**/blank", (route) => route.fulfill({ contentType: "text/html", body: "" }));
  await page.goto("blank");
  await page.evaluate(
    async ({ version, frames }) => {
      const stores = ["projects", "sources", "labels", "originals", "parts", "checkpoints"];
      indexedDB.deleteDatabase("emberlens");
      const opening = indexedDB.open("emberlens", 1);
      opening.onupgradeneeded = () => stores.forEach((store) => opening.result.createObjectStore(store));
      await new Promise((resolve) => (opening.onsuccess = resolve));

      const canvas = new OffscreenCanvas(30, 20);
      canvas.getContext("2d")!.fillRect(5, 5, 10, 10);
      const thumbnail = new Uint8Array(await (await canvas.convertToBlob({ type: "image/jpeg" })).arrayBuffer());
      const sampling = { interval: 0.5, crop: [0.1, 0, 0.8, 1], white: 0 };
      const source = (frames: number, duration: number | null) => ({
        digest: 1234,
        width: 300,
        height: 200,
        duration,
        start: 0,
        sampling,
        frames: Array.from({ length: frames }, (_, frame) => [frame / 2, 15 * frame, (frame + 1) * thumbnail.length]),
        simulated: false,
        pack: new Blob([new Uint8Array(16384 * frames), ...Array(frames).fill(thumbnail)]),
      });
      const project = {
        version,
        name: "Line 2",
        modified: 1798900000000,
        files: 2,
        frames: frames + 1,
        simulated: false,
        step: "label",
        sampling,
        classes: ["forward", "normal", "炉排"],
        guides: { direction: "horizontal", positions: [0.25, 0.6] },
        recipe: { study: "flame-state", seed: 7, augment: "classic" },
        backend: "cpu",
        workers: null,
      };
      const records: [string, string, unknown][] = [
        ["projects", "one/", project],
        ["sources", "one/clip.mp4", source(frames, frames / 2)],
        ["labels", "one/clip.mp4", { spans: [[0, 0.5, "forward"], [1, 1e12, "normal"]], group: "monday" }],
        ["sources", "one/stills/a.jpg", source(1, null)],
        ["labels", "one/stills/a.jpg", { spans: [[0, 1e12, "炉排"]], group: null }],
        ["parts", "one/skipped", [{ "empty-file": { file: "b.jpg" } }]],
        ["parts", "one/pending", { rows: [["c.jpg", "normal", null, null, null]], absent: 1 }],
      ];
      const transaction = opening.result.transaction(stores, "readwrite");
      records.forEach(([store, key, record]) => transaction.objectStore(store).put(record, key));
      await new Promise((resolve) => (transaction.oncomplete = resolve));
    },
    { version, frames },
  );
  await page.goto("./");
}

const project = (page: Page, name = "Line 2") => page.getByRole("link", { name });

test("a version-1 project opens", async ({ page }) => {
  await storeVersionOne(page);
  await project(page).click();
  await expect(summary(page)).toHaveText("3 of 4 frames labelled");
  await expect(cells(page).last().locator("img")).toHaveJSProperty("naturalWidth", 30);
  await expect(page.getByRole("slider", { name: "First guide line" })).toHaveAttribute("aria-valuenow", "25");
  expect(await table(page, "Export labels")).toEqual([
    ["clip.mp4", "forward", "", "0.5", "monday"],
    ["clip.mp4", "normal", "1", "", "monday"],
    ["stills/a.jpg", "炉排", "", "", ""],
  ]);
  await goTo(page, "Train");
  await page.getByText("Settings").click();
  await expect(page.getByLabel("Seed")).toHaveValue("7");
  await expect(page.getByLabel("Augmentation")).toHaveValue("Classic augmentation");

  await goTo(page, "Data");
  await expect(page.getByRole("region", { name: "Not used" })).toContainText(/1 row .*“b.jpg” is empty/);
  // The recording itself is not stored, as with one over 256 MB.
  await page.getByLabel("Take a frame every").selectOption("1 s");
  await expect(page.getByRole("status").filter({ hasText: "drop these files again" })).toContainText("clip.mp4");
  await goTo(page, "Train");
  await expect(button(page, "Train")).toBeDisabled();
});

test("a newer project gets a sentence and is left untouched", async ({ page }) => {
  await storeVersionOne(page, { version: 99 });
  await project(page).click();
  await expect(page.getByRole("alert")).toContainText("saved by a newer Emberlens");
  await page.reload();
  await expect(page.getByRole("listitem")).toHaveText("Line 2Saved by a newer Emberlens");
});

test("a project opens in one tab at a time, and can be renamed and deleted", async ({ page, context }) => {
  await storeVersionOne(page);
  await project(page).click();
  await expect(summary(page)).toBeVisible();
  const other = await context.newPage();
  await other.goto(page.url());
  await expect(other.getByRole("alert")).toContainText("open in another tab");

  await page.getByRole("link", { name: "Emberlens home" }).click();
  confirmNext(page, "Line 3");
  await button(page, "Rename").click();
  await expect(project(page, "Line 3")).toBeVisible();
  await project(other).click();
  await expect(other.getByLabel("Project name")).toHaveValue("Line 3");
  confirmNext(page);
  await button(page, "Delete").click();
  await expect(page.getByRole("alert")).toContainText("open in another tab");

  await other.close();
  confirmNext(page);
  await button(page, "Delete").click();
  await expect(page.getByText("None yet.")).toBeVisible();
});

test("two hours of frames scroll with only the rows in view", async ({ page }) => {
  await storeVersionOne(page, { frames: 14_400 });
  await project(page).click();
  await page.getByRole("listbox").press("End");
  await expect(page.getByTitle("clip.mp4 at 1:59:59.5")).toBeInViewport();
  expect(await cells(page).count()).toBeLessThan(60);
  await page.keyboard.press("Control+a");
  await page.keyboard.press("1");
  await settled(page, "14,401 of 14,401 frames labelled");
});

test("full storage is said at once, work goes on, and saving catches up", async ({ page, context }) => {
  const session = await context.newCDPSession(page);
  const origin = new URL(page.url()).origin;
  await session.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 1 });
  await page.reload();
  await expect(button(page, "Choose files")).toBeVisible();
  await drop(page, flameImages(2));
  await expect(page.getByRole("alert")).toContainText("storage is full");
  await expect(summary(page)).toContainText("6 frames");

  await session.send("Storage.overrideQuotaForOrigin", { origin });
  await button(page, "Try again").click();
  await settled(page, "6 frames");
  await page.reload();
  await expect(cells(page)).toHaveCount(6);
});

test("forbidden storage is said, and the page warns before work is lost", async ({ page }) => {
  await page.addInitScript(() => {
    IDBFactory.prototype.open = () => {
      throw new DOMException("Denied", "SecurityError");
    };
  });
  await page.reload();
  await expect(page.getByText("your work is not kept")).toBeVisible();
  await drop(page, flameImages(1));
  await expect(summary(page)).toContainText("3 frames");
  await expect(page.getByText("Not saved")).toBeVisible();

  // Playwright dismisses the question, which is to stay.
  await page.getByRole("link", { name: "Emberlens home" }).click();
  await expect(page).toHaveURL(/\/data$/);
  await expect(cells(page)).toHaveCount(3);
  const [dialog] = await Promise.all([page.waitForEvent("dialog"), page.close({ runBeforeUnload: true })]);
  expect(dialog.type()).toBe("beforeunload");
  await dialog.accept();
});
