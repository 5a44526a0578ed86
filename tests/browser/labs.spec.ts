// What the lab sheets tell a student to expect, by their own clicks.

import { expect, type Page } from "@playwright/test";
import { goTo, SLOW, test, train } from "./page";

async function open(page: Page, example: string) {
  await page.getByRole("button", { name: example }).click();
  await expect(page.getByRole("navigation").getByRole("link", { name: "Train" })).toBeVisible();
  await expect(page.locator(".waiting, .task")).toHaveCount(0, SLOW);
}

/** Trains, and gives the score that leads the results. */
async function score(page: Page, settings: Record<string, string | number>) {
  await train(page, settings);
  await goTo(page, "Results");
  return Number(/\d[\d.]*/.exec(await page.locator(".finding").innerText())![0]);
}

test("a random split flatters the flame model", async ({ page }) => {
  await open(page, "Grate furnace example");
  expect(Math.abs((await score(page, { Kind: "MobileNet features alone" })) - 60)).toBeLessThan(5);
  expect(Math.abs((await score(page, { "Hold out": "Random frames (optimistic)" })) - 80)).toBeLessThan(5);
});

test("virtual rows make no clear difference, and one split depends on its seed", async ({ page }) => {
  await open(page, "Incinerator dioxin example");
  expect(Math.abs((await score(page, {})) - 60)).toBeLessThan(5);
  await expect(page.locator("main")).toContainText("no clear difference");
  const scores = [];
  for (const Seed of [0, 1, 2, 3]) scores.push(await score(page, { "Added rows": "None", Folds: 1, Seed }));
  expect(Math.max(...scores) - Math.min(...scores)).toBeGreaterThan(10);
});

test("the boiler's error nearly doubles without earlier rows", async ({ page }) => {
  await open(page, "Boiler log example");
  const usual = await score(page, {});
  await expect(page.locator("main")).toContainText("Drift from the training period");
  expect((await score(page, { "Earlier rows to draw on": 0 })) / usual).toBeGreaterThan(1.7);
});

test("a random split flatters the radicals' model", async ({ page }) => {
  await open(page, "Flame radicals example");
  const usual = await score(page, {});
  expect((await score(page, { "Hold out": "Random samples (optimistic)" })) / usual).toBeCloseTo(0.6, 1);
});
