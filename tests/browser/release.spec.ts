// What users saved with version 1 must open whole, and predict what it did. Never change a fixture to suit a release.

import { expect, type Page } from "@playwright/test";
import { inPage } from "./helpers";
import { button, download, drop, goTo, SLOW, test } from "./page";
import { openReleased, records, released } from "./release";

interface Expected {
  inputs: string[];
  test: object;
  /** The first prediction that was recorded. Earlier ones lack a past to draw on. */
  from: number;
  predictions: object[];
  table: object[];
}

/** What each project's Data step says. */
const PROJECTS = {
  "flame-state": "12 frames from 3 files",
  "hot-spot": "2 videos, 14 s, 4 key frames",
  "emission-risk": "lab.csv",
  "soft-sensor": "300 rows, 5 columns",
  "soft-sensor-pictures": "12 frames from 12 files, and 1 table",
};

const expected = (name: string): Expected => JSON.parse(released(`${name}.json`).buffer.toString());

/** Numbers may differ by rounding. */
function nearly(value: any): any {
  if (typeof value === "number") return expect.closeTo(value, 3);
  if (Array.isArray(value)) return value.map(nearly);
  return value instanceof Object ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, nearly(inner)])) : value;
}

/** Later releases may add columns, so only those of version 1 are compared. */
async function expectWhole(page: Page, name: keyof typeof PROJECTS): Promise<void> {
  const { inputs, from, table } = expected(name);
  await goTo(page, "Results");
  expect((await download(page, "Save the model")).buffer.equals(released(`${name}.emberlens-model`).buffer)).toBe(true);
  await expect(page.getByText("have changed since")).toHaveCount(0);
  await goTo(page, "Use");
  await drop(page, inputs.map(released));
  const [label, first] = name === "hot-spot" ? ["Download the events", 0] : ["Download CSV", from];
  await expect(button(page, label)).toBeEnabled(SLOW);
  expect((await records(page, label)).slice(first)).toMatchObject(table);
  await goTo(page, "Data");
  await expect(page.getByRole("main")).toContainText(PROJECTS[name]);
  await expect(page.getByRole("alert")).toHaveCount(0);
}

test("each version-1 model file predicts what it did", async ({ page }) => {
  for (const name of Object.keys(PROJECTS)) {
    const { inputs, test, from, predictions } = expected(name);
    const found = await page.evaluate(
      async ([file, ...inputs]) => {
        const model = await emberlens.load(file);
        return { test: model.report.test, predictions: await model.predict(inputs) };
      },
      await inPage(page, [`${name}.emberlens-model`, ...inputs].map(released)),
    );
    expect({ ...found, predictions: found.predictions.slice(from) }, name).toMatchObject(nearly({ test, predictions }));
  }
});

for (const name of Object.keys(PROJECTS) as (keyof typeof PROJECTS)[]) {
  test(`the version-1 project file “${name}” opens whole, and again from storage`, async ({ page }) => {
    await openReleased(page, name);
    await page.reload();
    if (name === "soft-sensor") {
      await expect(page.getByRole("region", { name: "Runs" }).getByRole("row")).toHaveText([/Run/, /^2.*As now.*In use/, /^1.*Changed since/]);
    }
    await expectWhole(page, name);
    if (name === "hot-spot") {
      await goTo(page, "Use");
      await button(page, "Open the live monitor").click();
      const events = (await records(page, "Download the log")).map(({ event }) => event);
      expect(events).toEqual(["Monitoring started", "Alarm raised", "Alarm acknowledged", "Monitoring stopped"]);
    }
  });
}

test("a version-1 project under a passphrase opens whole", async ({ page }) => {
  await page.goto(new URL("../../dist/main.css", import.meta.url).href);
  await page.evaluate(async ({ database, stores }) => {
    const opening = indexedDB.open(database, 1);
    opening.onupgradeneeded = () => {
      for (const [name, records] of Object.entries<Record<string, string[]>>(stores)) {
        const store = opening.result.createObjectStore(name);
        for (const [key, pieces] of Object.entries(records)) store.put(pieces.map((piece) => new Blob([(Uint8Array as any).fromBase64(piece)])), key);
      }
    };
    await new Promise((resolve) => (opening.onsuccess = resolve));
    opening.result.close();
  }, JSON.parse(released("under-a-passphrase.json").buffer.toString()));
  await page.goto(new URL("../../dist/emberlens.html", import.meta.url).href);
  await page.getByLabel("Passphrase").fill("grate and ember");
  await button(page, "Unlock my projects").click();
  await page.getByRole("link", { name: "emission-risk" }).click();
  await expectWhole(page, "emission-risk");
});
