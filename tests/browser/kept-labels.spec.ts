// Labels and crops are never changed or dropped behind the user's back.

import { expect, type Page } from "@playwright/test";
import { text } from "./helpers";
import { button, cells, download, drag, drop, goTo, settled, SLOW, table, test } from "./page";
import { openReleased, released } from "./release";

const video = released("new-flames.webm");
const exported = async (page: Page) => (await table(page, "Export labels")).map((row) => row.slice(1, 4).join());

test("the page's own predictions label their frames, and rows that contradict each other are refused", async ({ page }) => {
  await openReleased(page, "flame-state");
  await goTo(page, "Use");
  await drop(page, [video]);
  await expect(button(page, "Download CSV")).toBeEnabled(SLOW);
  const predictions = await download(page, "Download CSV");
  await goTo(page, "Label");
  const own = async () => (await table(page, "Export labels")).filter(([file]) => file === video.name).map((row) => row.slice(1, 4).join());
  await drop(page, [video, predictions]);
  await settled(page, "15 of 15 frames labelled");
  expect(await own()).toEqual(["normal,,1", "back,1,2", "normal,2,"]);
  await drop(page, [text("labels.csv", `file,label,start_time,end_time\n${video.name},normal,0,2\n${video.name},back,1,3\n`)]);
  await expect(page.getByRole("alert")).toContainText("both “normal” and “back” at 1.0 s");
  expect(await own()).toEqual(["normal,,1", "back,1,2", "normal,2,"]);
});

test("a label table applies after a change of study, and accepted proposals leave the labels between samples", async ({ page }) => {
  const rows = [["normal", 0, 0.1], ["back", 1, 1.1], ["back", 2.3, 2.4]].map((row) => [video.name, ...row].join());
  const [labels, readings] = [text("labels.csv", ["file,label,start_time,end_time", ...rows].join("\n")), text("nox.csv", `file,NOx\n${video.name},100\n`)];
  await drop(page, [video, labels, readings]);
  await expect(page.getByLabel("Study")).toHaveValue(/Soft sensor/);
  await settled(page, "and 2 tables");
  await page.getByLabel("Study").selectOption("Flame state");
  await expect(page.getByRole("list", { name: "Frames in each class" })).toContainText("normal1back2");
  await page.getByLabel("Take a frame every").selectOption("1 s");
  await settled(page, "3 frames");
  await goTo(page, "Label");
  await button(page, "Frames").click();
  await button(page, "Propose labels").click();
  await expect(page.locator(".proposed")).toHaveCount(1);
  const proposed = (await cells(page).last().innerText()).includes("back") ? "back" : "normal";
  // The label between the samples differs from the proposal, whichever that is.
  const other = proposed === "back" ? "normal" : "back";
  await drop(page, [text("labels.csv", ["file,label,start,end", ...rows.slice(0, 2), `${video.name},${other},2.3,2.4`].join("\n"))]);
  await expect.poll(() => exported(page)).toContain(`${other},2.3,2.4`);
  await button(page, "Accept all").click();
  expect((await exported(page)).slice(2)).toEqual([`${proposed},2,2.3`, `${other},2.3,2.4`, `${proposed},2.4,`]);
});

test("tables that were dropped on flame state come back for the soft sensor", async ({ page }) => {
  await drop(page, [video]);
  await settled(page, "30 frames");
  await drop(page, [text("nox.csv", `file,NOx\n${video.name},100\n`)]);
  await expect(page.getByRole("region", { name: "Not used" })).toContainText("nox.csv");
  await settled(page, "30 frames");
  await page.reload();
  await page.getByLabel("Study").selectOption("Soft sensor: a number");
  await settled(page, "and 1 table");
  await expect(page.getByRole("region", { name: "Not used" })).toHaveCount(0);
});

test("renaming keeps the focus, a drawn crop is applied, and the wrong frames stay the same", async ({ page }) => {
  await openReleased(page, "flame-state");
  const wrongFrames = async () => {
    await goTo(page, "Results");
    const [card, places] = [page.getByRole("region", { name: "Wrong frames" }), [] as string[]];
    for (const thumbnail of await card.getByRole("button", { name: /^Wrong frame/ }).all()) {
      await thumbnail.click();
      places.push(await card.getByText(/webm at \d/).innerText());
    }
    return places;
  };
  const before = await wrongFrames();
  expect(before.join()).toMatch(/at 0:0[134]/);
  await goTo(page, "Data");
  await page.getByLabel("Take a frame every").selectOption("5 s");
  await settled(page, "3 frames");
  expect(await wrongFrames()).toEqual(before);

  await goTo(page, "Data");
  await button(page, "Crop region").click();
  const region = page.getByRole("application", { name: "Crop region" });
  await drag(page, region, [0.02, 0.5], [0.025, 0.505]);
  await expect(button(page, "Apply crop")).toBeDisabled();
  await drag(page, region, [0.02, 0.5], [0.52, 0.8]);
  await page.getByRole("link", { name: "Next: label" }).click();
  await settled(page, "3 of 3");

  await cells(page).first().click();
  const labels = (await table(page, "Export labels")).map((row) => row[1]);
  await button(page, "Edit").click();
  await page.getByLabel("Name of normal").fill("steady");
  await page.getByLabel("Name of back").click();
  await page.keyboard.press("End");
  await page.keyboard.type("2");
  await page.keyboard.press("Enter");
  expect((await table(page, "Export labels")).map((row) => row[1])).toEqual(labels.map((label) => (label === "back" ? "back2" : "steady")));

  await goTo(page, "Data");
  await button(page, "Crop region").click();
  await expect(page.getByText("50% wide and 30% high, 2% from the left")).toBeVisible();
  await expect(page.getByText("have not been applied")).toHaveCount(0);
});
