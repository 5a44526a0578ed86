// Projects as files, copies and kept runs, and the ways of keeping nothing.

import { readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { flameImages, flameVideo, text } from "./helpers";
import { button, cells, confirmNext, download, drop, goHome, goTo, pick, saved, settled, SLOW, table, test, train } from "./page";
import { plantTable } from "./tables";

const QUICK = { Kind: "MobileNet features alone", Folds: 1 };

async function predictions(page: Page, files: Parameters<typeof drop>[1]) {
  await goTo(page, "Use");
  await drop(page, files);
  await expect(button(page, "Download CSV")).toBeVisible(SLOW);
  return table(page, "Download CSV");
}

async function saveAs(page: Page, choice: string) {
  await page.getByText("Save to a file").click();
  return download(page, choice);
}

/** Every key and value in every database, with Blobs as text. */
async function everythingStored() {
  const done = (request: IDBRequest) => new Promise<any>((resolve) => (request.onsuccess = () => resolve(request.result)));
  const spelled = async (value: any): Promise<string> =>
    value instanceof Blob ? value.text() : value instanceof Object ? (await Promise.all(Object.values(value).map(spelled))).join() : String(value);
  let all = "";
  for (const { name } of await indexedDB.databases()) {
    const database: IDBDatabase = await done(indexedDB.open(name!));
    for (const store of database.objectStoreNames) {
      const reader = () => database.transaction(store).objectStore(store);
      all += await spelled([await done(reader().getAllKeys()), await done(reader().getAll())]);
    }
    database.close();
  }
  return all.replaceAll(",", "");
}

test("a project file opens in another browser with the same predictions, and finds its video by content", async ({ page, browser, baseURL }) => {
  const video = await flameVideo(browser, "shift.mp4", [0, 1]);
  await drop(page, [...flameImages(8), video]);
  await settled(page, "from 25 files");
  await train(page, QUICK);
  const expected = await predictions(page, flameImages(2, 9));
  const [whole, light] = [await saveAs(page, "With its videos and images"), await saveAs(page, "With sampled frames only")];
  const holdsVideo = (file: Buffer) => Object.values(unzipSync(file)).some((entry) => video.buffer.equals(entry));
  expect([holdsVideo(whole.buffer), holdsVideo(light.buffer)]).toEqual([true, false]);

  const other = await browser.newPage({ baseURL, serviceWorkers: "block" });
  await other.goto("./");
  await pick(other, "Open a project file", [light]);
  await expect(other.getByRole("heading", { name: "Use" })).toBeVisible();
  await saved(other);
  await other.reload();
  expect(await predictions(other, flameImages(2, 9))).toEqual(expected);
  await goTo(other, "Data");
  await other.getByLabel("Take a frame every").selectOption("1 s");
  await expect(other.getByRole("status").filter({ hasText: "drop these files again" })).toContainText("shift.mp4");
  await drop(other, [{ ...video, name: "renamed.mp4" }]);
  await settled(other, "26 frames from 25 files");
  await expect(other.getByText("drop these files again")).toHaveCount(0);
  await other.close();
});

test("a version-1 project file opens whole", async ({ page }) => {
  const buffer = readFileSync(new URL("../fixtures/version-1.emberlens", import.meta.url));
  await drop(page, [{ name: "old.emberlens", mimeType: "", buffer }]);
  await expect(page.locator(".finding")).toContainText("of 40 rows");
  await expect(page.getByRole("region", { name: "Runs" }).getByRole("row")).toHaveText([/Run/, /^2.*seed 5.*As now.*In use/, /^1.*As now/]);
  const found = await predictions(page, [plantTable("new.csv", 4, 7)]);
  const expected: string[][] = JSON.parse(readFileSync(new URL("../fixtures/version-1.json", import.meta.url), "utf8"));
  // The status and the faults follow version 1's columns.
  expect(found).toEqual(expected.map((row) => [...row, "valid", ""]));
  await goTo(page, "Data");
  await settled(page, "40 rows, 4 columns");
});

test("a cut-off, foreign or newer file, or a model, gets a sentence that says which", async ({ page }) => {
  await drop(page, [plantTable("plant.csv", 30)]);
  await train(page, { "Added rows": "None", Folds: 1 });
  await goTo(page, "Results");
  const [project, model] = [await download(page, "Save to a file"), await download(page, "Save the model")];
  await saved(page);
  await goHome(page);
  const entries = unzipSync(project.buffer);
  const newer = zipSync({ ...entries, "project.json": strToU8(strFromU8(entries["project.json"]).replace('"version":1', '"version":9')) });
  const cases = [
    [project.buffer.subarray(0, -200), "damaged or cut off"],
    [Buffer.from(zipSync({ "notes.txt": strToU8("x".repeat(99)) })), "not an Emberlens project file"],
    [Buffer.from(newer), "newer Emberlens, in format 9"],
    [model.buffer, "is a model, not a project"],
  ] as const;
  for (const [buffer, cause] of cases) {
    await pick(page, "Open a project file", [{ ...project, buffer }]);
    await expect(page.getByRole("alert")).toContainText(cause);
  }
  await pick(page, "Open a model file", [project]);
  await expect(page.getByRole("alert")).toContainText("a project file, not a model");
  await expect(page.getByRole("listitem")).toHaveCount(1);
});

test("runs are kept and can be returned to, and a duplicate is a project of its own", async ({ page }) => {
  await drop(page, [plantTable("plant.csv", 40)]);
  await train(page, { "Added rows": "None", Folds: 1, Trees: 3 });
  const first = await predictions(page, [plantTable("new.csv", 5, 1)]);
  await train(page, { Trees: 50 });
  await saved(page);
  await goHome(page);
  await button(page, "Duplicate").click();
  await expect(page.getByRole("listitem")).toHaveText([/^plant \(copy\).*\d kB/, /^plant.*\d kB/]);

  await page.getByRole("link", { name: "plant (copy)" }).click();
  await goTo(page, "Results");
  const runs = page.getByRole("region", { name: "Runs" }).getByRole("row");
  await expect(runs).toHaveText([/Run/, /^2.*% right \(baseline.*trees 50.*In use/, /^1.*trees 3/]);
  await button(page, "Use this").click();
  await expect(runs.last()).toContainText("In use");
  confirmNext(page);
  await button(page, "Delete").click();
  expect(await predictions(page, [plantTable("new.csv", 5, 1)])).toEqual(first);
  await goHome(page);
  await page.getByRole("link", { name: "plant", exact: true }).click();
  await goTo(page, "Results");
  await expect(runs).toHaveCount(3);
});

test("a project in memory leaves nothing stored, and one button erases the rest", async ({ page, context }) => {
  await page.getByLabel("in memory only").check();
  await drop(page, [text("secret.csv", "Heat,Dioxin\n1,2\n3,4\n")]);
  await expect(page.getByRole("alert")).toContainText("kept in memory only");
  await expect(page.locator(".summary")).toContainText("2 rows");
  await download(page, "Save to a file");
  await page.getByLabel("Project name").fill("Changed since");
  // Playwright dismisses the question, which is to stay.
  await goHome(page);
  await expect(page).toHaveURL(/\/data$/);
  await download(page, "Save to a file");
  // Saved to a file, it can be left without a question.
  await goHome(page);
  await expect(page.getByText("None yet.")).toBeVisible();
  expect(await page.evaluate(everythingStored)).toBe("");

  await page.getByLabel("in memory only").uncheck();
  await drop(page, flameImages(1));
  await settled(page, "3 frames");
  const other = await context.newPage();
  await other.goto("./");
  confirmNext(other);
  await button(other, "Erase all stored data").click();
  await expect(other.getByRole("alert")).toContainText("nothing was erased");
  expect(await page.evaluate(everythingStored)).toContain("forward");
  await goHome(page);
  confirmNext(page);
  await button(page, "Erase all stored data").click();
  await expect(page.getByText("None yet.")).toBeVisible();
  expect(await page.evaluate(everythingStored)).toBe("");
});

test("the single file keeps projects under a passphrase, and nothing that another local page can read", async ({ page }) => {
  const unlock = async (passphrase: string) => {
    await page.getByLabel("Passphrase").fill(passphrase);
    await button(page, "Unlock my projects").click();
  };
  await page.goto(new URL("../../dist/emberlens.html", import.meta.url).href);
  await unlock("a");
  await expect(page.getByRole("alert")).toContainText("at least 10 characters");
  await unlock("grate and ember");
  const repeat = async (passphrase: string) => {
    await page.getByLabel("Type it again").fill(passphrase);
    await button(page, "Start keeping projects").click();
  };
  await repeat("grate and amber");
  await expect(page.getByRole("alert")).toContainText("differ");
  await repeat("grate and ember");
  await expect(page.getByText("None yet.")).toBeVisible();
  await button(page, "Use another passphrase").click();
  await unlock("grate and ember");
  await expect(page.getByText("None yet.")).toBeVisible();
  await drop(page, flameImages(2));
  await settled(page, "6 frames");

  await page.goto(new URL("../../dist/main.css", import.meta.url).href);
  const stored = await page.evaluate(everythingStored);
  expect(stored.length).toBeGreaterThan(40_000);
  for (const word of ["forward", ".png", "IHDR", "JFIF", "flame-state"]) expect(stored).not.toContain(word);

  await page.goto(new URL("../../dist/emberlens.html", import.meta.url).href);
  await unlock("grate and embers");
  await expect(page.getByRole("status").filter({ hasText: "No projects are kept under this passphrase" })).toBeVisible();
  await unlock("grate and ember");
  await page.getByRole("listitem").getByRole("link").click();
  await expect(cells(page).last().locator("img")).not.toHaveJSProperty("naturalWidth", 0);
  await expect(page.getByRole("list", { name: "Frames in each class" })).toContainText("forward");

  await test.step("a short passphrase that version 1 took still opens", async () => {
    await goHome(page);
    await page.evaluate(async () => {
      const opening = indexedDB.open(await (await (globalThis as any).emberlensStorage.seal("a")).database(), 1);
      opening.onupgradeneeded = () => ["projects", "sources", "labels", "originals", "parts", "checkpoints"].map((store) => opening.result.createObjectStore(store));
      await new Promise((resolve) => (opening.onsuccess = resolve));
    });
    await button(page, "Use another passphrase").click();
    await unlock("a");
    await expect(page.getByText("None yet.")).toBeVisible();
  });
});
