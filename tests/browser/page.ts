// The user's verbs, for the tests of the page.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test as base, expect, type Page } from "@playwright/test";
import type { Fixture } from "./helpers";

/** Starts on the first screen, and fails on any uncaught error, which is how a panic shows. */
export async function fromFirstScreen(page: Page, use: (page: Page) => Promise<void>) {
  const errors: Error[] = [];
  page.on("pageerror", (error) => errors.push(error));
  await page.goto("./");
  await expect(page.getByRole("heading", { name: "Your projects" })).toBeVisible();
  await use(page);
  expect(errors).toEqual([]);
}

export const test = base.extend({ page: ({ page }, use) => fromFirstScreen(page, use) });

/** For waits on training. */
export const SLOW = { timeout: 180_000 };

export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
export const cells = (page: Page) => page.getByRole("listbox").getByRole("option");
export const summary = (page: Page) => page.locator(".summary");

export async function goTo(page: Page, step: string) {
  const link = page.getByRole("navigation").getByRole("link", { name: step });
  await link.click();
  await expect(link).toHaveAttribute("aria-current", "step");
}

let drops = 0;

/** Drags real files and folders from the disk onto the page. */
export async function drop(page: Page, fixtures: Fixture[]) {
  const folder = test.info().outputPath(`drop-${drops++}`);
  for (const { name, buffer } of fixtures) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), buffer);
  }
  const files = [...new Set(fixtures.map(({ name }) => join(folder, name.split("/")[0])))];
  const session = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await session.send("Input.dispatchDragEvent", { type, x: 600, y: 400, data: { items: [], files, dragOperationsMask: 1 } });
  }
  await session.detach();
}

/** Waits for the Data or Label step to sum up as given, with nothing left to read or save. */
export async function settled(page: Page, expected: string) {
  await expect(summary(page)).toContainText(expected);
  await expect(page.getByRole("progressbar")).toHaveCount(0);
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
}

export async function configure(page: Page, settings: Record<string, string | number>) {
  await page.locator(".settings > summary").click();
  for (const [name, value] of Object.entries(settings)) {
    const field = page.getByLabel(name, { exact: true });
    await (typeof value === "string" ? field.selectOption(value) : field.fill(String(value)).then(() => field.blur()));
  }
}

export async function train(page: Page, settings: Record<string, string | number>) {
  await goTo(page, "Train");
  await configure(page, settings);
  await page.getByRole("button", { name: /^Train( again)?$/ }).click();
  await expect(page.getByRole("heading", { name: "The model is ready" })).toBeVisible(SLOW);
}

export async function pick(page: Page, name: string, files: Fixture[] | string[]) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, name).click()]);
  await chooser.setFiles(files);
}

export const goHome = (page: Page) => page.getByRole("link", { name: "Emberlens home" }).click();
export const saved = (page: Page) => expect(page.getByText("Saved", { exact: true })).toBeVisible();

export async function download(page: Page, name: string): Promise<Fixture> {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return { name: file.suggestedFilename(), mimeType: "application/octet-stream", buffer: readFileSync(await file.path()) };
}

/** The rows of a downloaded table, without its header. */
export async function table(page: Page, name: string) {
  const lines = (await download(page, name)).buffer.toString().trim().split(/\r?\n/);
  return lines.slice(1).map((line) => line.split(","));
}

export async function drag(page: Page, target: ReturnType<Page["locator"]>, from: number[], to: number[]) {
  const box = (await target.boundingBox())!;
  await page.mouse.move(box.x + box.width * from[0], box.y + box.height * from[1]);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width * to[0], box.y + box.height * to[1], { steps: 4 });
  await page.mouse.up();
}

export const confirmNext = (page: Page, answer?: string) => page.once("dialog", (dialog) => dialog.accept(answer));

/** Runs inside the page. */
export function countCheckpoints() {
  return new Promise<number>((resolve) => {
    const opening = indexedDB.open("emberlens");
    opening.onsuccess = () => {
      const counting = opening.result.transaction("checkpoints").objectStore("checkpoints").count();
      counting.onsuccess = () => resolve(counting.result);
      opening.result.close();
    };
  });
}
