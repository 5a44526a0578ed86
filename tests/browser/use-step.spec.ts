// The Use step keeps its files, and says what its predictions are worth.

import { expect, type Page } from "@playwright/test";
import { flame, png, text } from "./helpers";
import { button, cells, drag, drop, goHome, goTo, pick, saved, SLOW, test } from "./page";
import { openReleased, records, released } from "./release";

const listed = (page: Page) => page.getByRole("region", { name: "Files on this step" }).getByRole("listitem");
const outgrown = (page: Page) => page.getByText("have changed since this model was trained");

async function expectPredicted(page: Page, files: string[], label = "Download CSV"): Promise<void> {
  await expect(async () => expect([...new Set((await records(page, label)).map(({ file }) => file))].sort()).toEqual(files)).toPass(SLOW);
}

const STUDIES = {
  "flame-state": [released("new-flames.webm"), png("second.png", flame(0, 3))],
  "hot-spot": [released("new-shell.webm"), { ...released("new-shell.webm"), name: "second.webm" }],
  "emission-risk": [released("new-plant.csv"), text("second.csv", "heat,air\n900,6.5\n910,6.2\n")],
  "soft-sensor": [released("new-log.csv"), text("second.csv", released("new-log.csv").buffer.toString().replaceAll("03-02", "03-03"))],
};

for (const [study, [first, second]] of Object.entries(STUDIES)) {
  test(`${study}: a second drop adds to the first, and both outlast a reload`, async ({ page }) => {
    const label = study === "hot-spot" ? "Download the events" : "Download CSV";
    await openReleased(page, study);
    await goTo(page, "Use");
    for (const [count, file] of [first, second].entries()) {
      await drop(page, [file]);
      await expect(listed(page)).toHaveCount(count + 1);
      // A simulated drop is lost if the element under it is replaced at that moment.
      await expect(button(page, label)).toBeEnabled(SLOW);
    }
    await saved(page);
    await page.reload();
    await expectPredicted(page, [first.name, second.name], label);
    await button(page, `Remove “${first.name}”`).click();
    await expectPredicted(page, [second.name], label);
  });
}

test("a table that cannot be used leaves the others' predictions, and Use says when the model is out of date", async ({ page }) => {
  await openReleased(page, "emission-risk");
  await goTo(page, "Use");
  await drop(page, [released("new-plant.csv"), text("other.csv", "load,flow\n1,2\n3,4\n"), png("photograph.png", flame(0, 1))]);
  await expect(page.getByRole("alert")).toContainText("“other.csv” is left out");
  await expect(page.getByRole("region", { name: "Not used" })).toContainText("“photograph.png” is not the kind of file");
  await expectPredicted(page, ["new-plant.csv"]);
  await expect(outgrown(page)).toHaveCount(0);
  await goTo(page, "Label");
  await page.getByRole("checkbox", { name: "air" }).uncheck();
  await goTo(page, "Use");
  await expect(outgrown(page)).toBeVisible();
});

test("a change of labels shows on Use, and undoing it makes a version-1 model current again", async ({ page }) => {
  await openReleased(page, "flame-state");
  for (const [key, notices] of [["0", 1], ["Control+z", 0]] as const) {
    await goTo(page, "Label");
    await cells(page).first().click();
    await page.keyboard.press(key);
    await goTo(page, "Use");
    await expect(outgrown(page)).toHaveCount(notices);
  }
});

test("the shell's region that is shown is the one that is watched, and a slip does not change it", async ({ page }) => {
  await openReleased(page, "hot-spot");
  await goTo(page, "Data");
  const [surface, watched] = [page.locator(".drawing"), page.locator(".watched")];
  const { width, height } = (await surface.boundingBox())!;
  await drag(page, surface, [0.3, 0.3], [0.3 + 4 / width, 0.3 + 4 / height]);
  await expect(page.getByLabel("Left")).toHaveValue("38");
  // The spot is at 60 of 96 pixels across.
  await drag(page, surface, [0.01, 0.01], [0.4, 0.99]);
  await goTo(page, "Use");
  await drop(page, [released("new-shell.webm")]);
  await expect(page.getByText("No spot was found in this video.")).toBeVisible(SLOW);
  expect(Number(await watched.getAttribute("width"))).toBeLessThan(40);

  await goTo(page, "Data");
  await button(page, "Whole picture").click();
  await goTo(page, "Use");
  await expect(watched).toHaveAttribute("width", "96", SLOW);
  await expect(page.locator(".verdict")).toHaveText("Hot spot");
  await page.getByLabel("Limit of area (px)").fill("321");
  await page.keyboard.press("Enter");
  await saved(page);
  await page.reload();
  await expect(page.getByLabel("Limit of area (px)")).toHaveValue("321", SLOW);

  await test.step("a model file brings its own region", async () => {
    await goHome(page);
    await pick(page, "Open a model file", [released("hot-spot.emberlens-model")]);
    await expect(page.getByRole("heading", { name: "Use" })).toBeVisible();
    await drop(page, [released("new-shell.webm")]);
    await expect(watched).toHaveAttribute("x", "38", SLOW);
  });
});
