// Work is saved once that is possible, and whatever is not read or kept is said.

import { rmSync, writeFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import { unzipSync } from "fflate";
import { type Fixture, flameImages, text } from "./helpers";
import { button, cells, configure, confirmNext, countCheckpoints, download, drop, goTo, pick, saved, settled, SLOW, summary, test } from "./page";
import { openReleased, released } from "./release";

const notUsed = (page: Page) => page.getByRole("region", { name: "Not used" });
const loose = (each: number) => flameImages(each).map((image) => ({ ...image, name: image.name.split("/")[1] }));

/** Holds back the requests that sample this file, or has the workers that get it seem to die. */
async function onRequestFor(page: Page, name: string, action: "hold" | "kill once" | "kill"): Promise<void> {
  await page.evaluate(([name, action]) => {
    const { postMessage } = Worker.prototype;
    let requests = 0;
    Worker.prototype.postMessage = function (this: Worker, message: any, transfer: any) {
      const request = message.blobs?.some((file: File) => file.name === name) ? ++requests : 0;
      // A file's first request only probes it.
      if (action === "hold" && request > 1) return;
      if (action === "kill" ? request > 0 : action === "kill once" && request === 1) {
        return void setTimeout(() => this.dispatchEvent(new ErrorEvent("error", { message: "out of memory" })));
      }
      postMessage.call(this, message, transfer);
    };
  }, [name, action]);
}

test("a project is saved when its lock comes late, and after another tab has erased everything", async ({ page, context }) => {
  const other = await context.newPage();
  await other.goto("./");
  confirmNext(other);
  await Promise.all([other.waitForEvent("load"), button(other, "Erase all stored data").click()]);
  await page.evaluate(() => {
    const request = navigator.locks.request.bind(navigator.locks) as (...values: unknown[]) => Promise<unknown>;
    Object.assign(navigator.locks, { request: (...values: unknown[]) => new Promise((wake) => setTimeout(wake, 2000)).then(() => request(...values)) });
  });
  await drop(page, flameImages(1));
  await expect(page.locator(".saved")).toHaveText("Saving…");
  await settled(page, "3 frames");
  await page.reload();
  await expect(cells(page)).toHaveCount(3);
});

test("a refusal to keep the project for good is told, and “memory only” outlasts a reload", async ({ page }) => {
  const warning = page.getByText("The browser may delete this project");
  await page.evaluate(() => Object.assign(navigator.storage, { persist: async () => false }));
  await openReleased(page, "emission-risk");
  await expect(warning).toBeVisible();
  expect((await download(page, "Download the project file")).name).toBe("emission-risk.emberlens");
  await page.addInitScript(() => Object.assign(navigator.storage, { persist: async () => true }));
  await page.reload();
  await saved(page);
  await expect(warning).toHaveCount(0);

  await page.goto("./");
  await page.getByLabel("in memory only").check();
  await page.reload();
  await expect(page.getByLabel("in memory only")).toBeChecked();
  await drop(page, [text("secret.csv", "Heat,Dioxin\n1,2\n3,4\n")]);
  await expect(page.getByRole("alert")).toContainText("kept in memory only");
});

test("a reload during an import is warned of, and leaves a list of what is missing", async ({ page }) => {
  const images = loose(2);
  await onRequestFor(page, "normal-0.png", "hold");
  await drop(page, images);
  await expect(summary(page)).toContainText("4 frames");
  await expect(page.locator(".saved")).toHaveText("Saving…");
  await goTo(page, "Label");
  // Nothing on the page shows when the frames that were read have been written.
  await page.waitForTimeout(1000);
  const warned = page.waitForEvent("dialog").then((dialog) => dialog.accept().then(() => dialog.type()));
  await page.reload();
  expect(await warned).toBe("beforeunload");
  await expect(page.getByRole("alert")).toContainText("An import was interrupted");
  await goTo(page, "Data");
  await expect(notUsed(page).getByRole("listitem")).toHaveText([/2 files not read/, "normal-0.png", "normal-1.png"]);
  await drop(page, images);
  await settled(page, "6 frames");
  await expect(notUsed(page)).toHaveCount(0);
});

test("a dead worker is not called damage, and a bad file's reason shows on any step", async ({ page }) => {
  const [first, second, third] = loose(1);
  await onRequestFor(page, first.name, "kill once");
  await onRequestFor(page, second.name, "kill");
  await drop(page, [first, second]);
  await settled(page, "1 frame from 1 file");
  await expect(notUsed(page).getByRole("listitem")).toHaveText([/Reading “normal-0.png” stopped unexpectedly/]);
  for (const step of ["Label", "Train"]) {
    await goTo(page, step);
    await drop(page, [text(`${step}.mp4`, "")]);
    await expect(page.getByRole("alert")).toContainText(`“${step}.mp4” is empty`);
  }
  await goTo(page, "Data");
  await page.getByLabel("Study").selectOption({ index: 1 });
  await expect(page.getByText("needs video")).toContainText("1 image");
  await goTo(page, "Label");
  await drop(page, [third]);
  await expect(page.getByRole("alert")).toContainText(/needs video.*2 images/);
});

for (const isStored of [true, false]) {
  test(`a file whose drive is removed is ${isStored ? "read from its stored copy" : "named, where no copy is stored"}`, async ({ page }) => {
    const [video, path] = [released("new-flames.webm"), test.info().outputPath("stick.webm")];
    writeFileSync(path, video.buffer);
    await page.getByLabel("in memory only").setChecked(!isStored);
    await pick(page, "Choose files", [path]);
    await expect(summary(page)).toContainText("30 frames");
    if (isStored) await settled(page, "30 frames");
    rmSync(path);
    await page.getByLabel("Take a frame every").selectOption("1 s");
    await expect(isStored ? summary(page) : notUsed(page)).toContainText(isStored ? /^3 frames/ : "“stick.webm” has been moved");
    await page.getByText("Save to a file").click();
    if (isStored) {
      expect(Object.values(unzipSync((await download(page, "With its videos and images")).buffer)).some((entry) => video.buffer.equals(entry))).toBe(true);
    } else {
      await button(page, "With its videos and images").click();
      await expect(page.getByRole("alert").last()).toContainText("“stick.webm” has been moved");
      expect(Object.keys(unzipSync((await saveLight(page)).buffer))).toHaveLength(2);
    }
  });
}

test("a file that leaves its drive before it is stored is named, and its frames are saved", async ({ page }) => {
  await page.evaluate(() => {
    const request = navigator.locks.request.bind(navigator.locks) as (...values: unknown[]) => Promise<unknown>;
    const granted = new Promise((grant) => Object.assign(globalThis, { grant }));
    Object.assign(navigator.locks, { request: (...values: unknown[]) => granted.then(() => request(...values)) });
  });
  const path = test.info().outputPath("stick.webm");
  writeFileSync(path, released("new-flames.webm").buffer);
  await pick(page, "Choose files", [path]);
  await expect(summary(page)).toContainText("30 frames");
  rmSync(path);
  await page.evaluate("grant()");
  await expect(notUsed(page)).toContainText("“stick.webm” has been moved");
  await settled(page, "30 frames");
});

async function saveLight(page: Page): Promise<Fixture> {
  await page.getByText("Save to a file").click();
  return download(page, "With sampled frames only");
}

test("a cancelled run leaves the finished model, and checkpoints belong to their goal and their build", async ({ page }) => {
  await page.addInitScript(() => {
    const held = new Set();
    const request = async () => (held.add(0), { release: async () => held.clear() });
    Object.defineProperty(navigator, "wakeLock", { value: { request, held } });
  });
  const isAwake = () => page.evaluate(() => (navigator.wakeLock as any).held.size > 0);
  await openReleased(page, "flame-state");
  const finding = await page.locator(".finding").innerText();
  await goTo(page, "Label");
  await expect(cells(page)).toHaveCount(12);
  await cells(page).last().click();
  await page.keyboard.press("0");
  await goTo(page, "Train");
  await configure(page, { Kind: "The best blend", "CNN steps": 2, "Batch size": 2, "GAN steps": 100_000, Folds: 1 });
  await saved(page);
  await page.reload();
  const quickModel = () => expect(page.getByRole("heading", { name: "The quick model is ready" })).toBeVisible(SLOW);
  await button(page, "Train again").click();
  await quickModel();
  expect(await isAwake()).toBe(true);
  await button(page, "Cancel").click();
  await expect.poll(isAwake).toBe(false);
  await goTo(page, "Results");
  await expect(page.locator(".finding")).toHaveText(finding);

  await goTo(page, "Train");
  await button(page, "Train again").click();
  await quickModel();
  await expect.poll(() => page.evaluate(countCheckpoints), SLOW).toBeGreaterThan(0);
  await saved(page);
  await page.reload();
  await expect(button(page, "Resume training")).toBeVisible();
  await goTo(page, "Results");
  await expect(page.locator(".finding")).toHaveText(finding);
  await button(page, "Compare the generators").click();
  await button(page, "Cancel").click();
  await expect(page.getByText("Cancelled.")).toBeVisible();
  await goTo(page, "Train");
  await saved(page);
  await page.reload();
  await expect(button(page, "Resume training")).toBeVisible();

  // An empty custom section makes it another build that works the same.
  await page.route("**/worker-cpu_bg.wasm", async (route) => route.fulfill({ body: Buffer.concat([await (await route.fetch()).body(), Buffer.of(0, 1, 0)]) }));
  await page.reload();
  await expect(button(page, "Train again")).toBeVisible();
  await expect.poll(() => page.evaluate(countCheckpoints)).toBe(0);
});

test("a tuned hot-spot score is the same everywhere and says so, and its project is saved only with its videos", async ({ page }) => {
  await openReleased(page, "hot-spot");
  await expect(page.locator(".finding")).toContainText("tuned to 0.10");
  await goTo(page, "Train");
  await button(page, "Train again").click();
  await expect(button(page, "Cancel")).toBeVisible();
  await expect(button(page, "Train again")).toBeVisible(SLOW);
  await goTo(page, "Results");
  await page.getByRole("slider", { name: "Sensitivity" }).fill("1");
  await expect(page.locator(".finding")).toContainText("tuned to 0.99");
  const right = /Right on ([\d.]+%)/.exec(await page.locator(".finding").innerText())![1];
  const runs = page.getByRole("region", { name: "Runs" }).getByRole("row");
  await expect(runs).toHaveText([/Run/, new RegExp(`^2.*${right} right, tuned.*0.99.*In use`), /^1.*95.0% right, tuned/]);
  expect(right).not.toBe("95.0%");
  await page.getByLabel("Report", { exact: true }).click();
  expect((await download(page, "Save the report")).buffer.toString()).toContain("tuned to 0.99");
  await expect(page.getByText("With sampled frames only")).toHaveCount(0);
  const video = unzipSync((await download(page, "Save to a file")).buffer);
  expect(Object.values(video).filter((entry) => Buffer.from(entry).includes("webm") && entry[0] === 0x1a)).toHaveLength(2);
});

test("a repeated run stores its model once, and keeps it when the first is deleted", async ({ page }) => {
  await openReleased(page, "emission-risk");
  await goTo(page, "Train");
  for (const seed of [1, 1, 1, 2]) {
    await configure(page, { Seed: seed });
    await button(page, "Train again").click();
    await expect(page.locator(".settings")).not.toHaveAttribute("open", SLOW);
    await expect(button(page, "Train again")).toBeVisible(SLOW);
  }
  await goTo(page, "Results");
  const entries = Object.values(unzipSync((await download(page, "Save to a file")).buffer));
  // Runs 1, 2 and 5, and the model in use.
  expect(entries.filter((entry) => Buffer.from(entry).indexOf("model.json") === 30)).toHaveLength(4);
  const run = (number: number) => page.getByRole("region", { name: "Runs" }).getByRole("row", { name: new RegExp(`^${number} `) });
  const modelOf = async (number: number) => {
    await run(number).getByRole("button", { name: "Use this" }).click();
    await expect(run(number)).toContainText("In use");
    return (await download(page, "Save the model")).buffer;
  };
  const [repeated] = [await modelOf(2), await modelOf(1)];
  confirmNext(page);
  await run(2).getByRole("button", { name: "Delete" }).click();
  await saved(page);
  await page.reload();
  expect([await modelOf(4), await modelOf(3)].map((model) => model.equals(repeated))).toEqual([true, true]);
});
