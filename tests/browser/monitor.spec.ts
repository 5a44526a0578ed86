import { expect, type Page } from "@playwright/test";
import { expectAccessible, expectChinese } from "./access";
import { film, openMonitor, readout, withCamera } from "./camera";
import { flame, flameImages, HEIGHT, png, seeded, text, video, WIDTH } from "./helpers";
import { button, drag, drop, goTo, pick, saved, summary, table, test, train } from "./page";
import { openReleased, released } from "./release";
import { shell, shellClips, shellPictures } from "./shell";

const seconds = (count: number, picture: (frame: number) => Uint8ClampedArray) => Array.from({ length: 10 * count }, (_, frame) => picture(frame));
const burning = (state: number, count: number) => seconds(count, (frame) => flame(state, 50_000 + frame));
const alarms = (page: Page) => page.locator(".alarm");
const entries = (page: Page) => page.getByRole("region", { name: "Event log" }).getByRole("listitem");

const unplug = (page: Page) =>
  page.locator(".feed video").evaluate((video: HTMLVideoElement) => (video.srcObject as MediaStream).getTracks()[0].dispatchEvent(new Event("ended")));

function chequers(frame: number) {
  const random = seeded(frame);
  const level = (pixel: number, channel: number) => ((((pixel % WIDTH) >> 3) + ((pixel / WIDTH) >> 3) + channel) % 2) * 200 + 30 * random();
  return Uint8ClampedArray.from({ length: 4 * WIDTH * HEIGHT }, (_, byte) => (byte % 4 === 3 ? 255 : level(byte >> 2, byte % 4)));
}

async function trainOnFlames(page: Page) {
  await drop(page, flameImages(20));
  await expect(summary(page)).toContainText("60");
  await train(page, { "CNN steps": 2, Folds: 1, Augmentation: "Real frames only" });
  await goTo(page, "Use");
  await openMonitor(page);
}

/** Every reading that the page shows from now on, as its headline and its explanation. */
async function record(page: Page) {
  const shown = await readout(page).evaluateHandle((readout) => {
    const all: string[] = [];
    const note = () => all.push([...readout.querySelectorAll(".figure")].map((line) => line.textContent).join(" | "));
    new MutationObserver(note).observe(readout, { subtree: true, childList: true, characterData: true });
    return all;
  });
  return () => shown.jsonValue();
}

test("a camera's alarm is held, logged and acknowledged, and the log outlasts an unplugging and a reload", () =>
  withCamera(film([...burning(1, 7), ...burning(2, 7)]), async (page) => {
    await trainOnFlames(page);
    await expect(page.getByText("not a safety system")).toHaveCount(1);
    await button(page, "Watch the camera").click();
    await expect(readout(page).locator("strong")).toHaveText("normal");
    await expect(alarms(page)).toHaveCount(0);
    await expect(alarms(page)).toHaveText(["backActive"]);
    await expect(page).toHaveTitle(/Alarm/);
    await expect(page.locator(".pace")).toContainText("frames/s");
    await page.keyboard.press("a");
    await expect(alarms(page)).toHaveText(["backActive, acknowledged"]);
    await expect(page).toHaveTitle("Emberlens");
    await expect(alarms(page)).toHaveCount(0);
    await button(page, "Send for labelling").click();
    await expect(entries(page).filter({ hasText: "Sent for labelling" })).toHaveCount(1);

    await unplug(page);
    await expect(page.locator(".live .problem")).toContainText("unplugged");
    await expect(readout(page).locator("strong")).toHaveText("No reliable reading");
    await page.getByText("Settings", { exact: true }).click();
    await expectAccessible(page);
    await button(page, "Back to the project").click();
    await goTo(page, "Data");
    await expect(summary(page)).toContainText("61");
    await goTo(page, "Use");
    await saved(page);

    await page.reload();
    await openMonitor(page);
    await expect(entries(page).filter({ hasText: "Alarm raised back" }).first().getByRole("img", { name: "Snapshot" })).toBeVisible();
    const events = (await table(page, "Download the log")).map((row) => row[2]);
    expect(events.slice(0, 5)).toEqual(["Monitoring started", "Alarm raised", "Alarm acknowledged", "Alarm over", "Sent for labelling"]);
    expect(events.at(-1)).toBe("Monitoring failed");
    await button(page, "Back to the project").click();
    await button(page, "中文").click();
    await page.emulateMedia({ colorScheme: "dark" });
    await button(page, "打开实时监视").click();
    await expectChinese(page);
    await expectAccessible(page);
  }));

test("a black, unfamiliar or frozen picture is no reliable reading", () => {
  const black = Uint8ClampedArray.from({ length: 4 * WIDTH * HEIGHT }, (_, byte) => (byte % 4 === 3 ? 255 : 0));
  return withCamera(film([...seconds(6, () => black), ...seconds(3, chequers), ...seconds(8, () => flame(1, 7))]), async (page) => {
    await trainOnFlames(page);
    const shown = await record(page);
    await button(page, "Watch the camera").click();
    await expect(readout(page)).toContainText("The picture is frozen.");
    const readings = [...new Set((await shown()).map((line) => line.replace(/\d+%/, "")))].filter((line) => !/Starting|No new picture/.test(line));
    expect(readings).toEqual([
      "No reliable reading | The picture is black.",
      "No reliable reading | The picture is unlike those that the model learned from.",
      "normal |  sure",
      "No reliable reading | The picture is frozen.",
    ]);
    await expect(alarms(page).filter({ hasText: "No reliable reading" })).toHaveCount(1);
  });
});

test("a refused camera or an unplayable file gets a sentence, and the log is kept", () =>
  withCamera(film(burning(1, 2)), async (page) => {
    await trainOnFlames(page);
    await button(page, "Watch the camera").click();
    await expect(readout(page).locator("strong")).toHaveText("normal");
    await button(page, "Stop watching").click();
    const session = await page.context().newCDPSession(page);
    const { targetInfo } = await session.send("Target.getTargetInfo");
    await session.send("Browser.setPermission", { permission: { name: "camera" }, setting: "denied", browserContextId: targetInfo.browserContextId });
    await button(page, "Watch the camera").click();
    await expect(page.locator(".live .problem")).toContainText("not allowed to use the camera");
    await pick(page, "Play a file", [text("notes.mp4", "no video")]);
    await expect(page.locator(".live .problem")).toContainText("cannot play “notes.mp4”");
    await expect(entries(page)).toContainText(["Monitoring stopped", "Monitoring started"]);
  }));

test("a shared window that shows no furnace is no reliable reading, and its closing is told", () =>
  withCamera(film(burning(1, 1)), async (page) => {
    await trainOnFlames(page);
    await button(page, "Watch a window").click();
    await expect(readout(page)).toContainText("unlike those that the model learned from");
    await unplug(page);
    await expect(page.locator(".live .problem")).toContainText("shared window was closed");
  }, ["--use-fake-ui-for-media-stream"]));

test("a shell is watched on a playing file, and an unknown one is not called normal until someone vouches for it", async ({ page, browser }) => {
  await drop(page, await shellClips(browser));
  await expect(page.getByLabel("Study")).toHaveValue(/Hot spot/);
  await train(page, { "Training steps": 3, "Batch size": 4 });
  await goTo(page, "Use");
  await openMonitor(page);
  await pick(page, "Play a file", [await shell(browser, "night.webm", 3, 60, 120)]);
  for (const state of ["Taking the reference", "Normal", "Hot spot"]) await expect(readout(page).locator("strong")).toHaveText(state);
  await expect(alarms(page)).toHaveText(["Hot spotActive"]);
  await button(page, "Send for labelling").click();
  await expect(entries(page).filter({ hasText: ".webm" }).filter({ hasText: "Sent" })).toHaveCount(1);
  await expect(page.locator(".live .problem")).toContainText("played to its end");

  await pick(page, "Play a file", [await video(browser, "other.webm", shellPictures(77, 999, 150))]);
  await expect(readout(page)).toContainText("unlike those that the model learned from");
  await button(page, "This is a healthy shell").click();
  await expect(readout(page).locator("strong")).toHaveText("Normal");
});

test("a soft sensor's value raises an alarm at its limit", async ({ page, browser }) => {
  const states = Array.from({ length: 60 }, (_, number) => (number * 7) % 20 / 10);
  const readings = text("readings.csv", ["file,NOx", ...states.map((state, number) => `${number}.png,${100 + 50 * state}`)].join("\n"));
  await drop(page, [...states.map((state, number) => png(`${number}.png`, flame(state, number))), readings]);
  await expect(page.getByLabel("Study")).toHaveValue(/Soft sensor/);
  await train(page, { "Most epochs": 2 });
  await goTo(page, "Use");
  await openMonitor(page);
  await page.getByText("Settings", { exact: true }).click();
  await page.getByLabel("Alarm above").fill("160");
  await pick(page, "Play a file", [await video(browser, "rising.webm", [...burning(0.4, 4), ...burning(1.7, 6)])]);
  await expect(readout(page)).toContainText("NOx, likely");
  expect(Math.abs(Number(await readout(page).locator("strong").textContent()) - 120)).toBeLessThan(15);
  await expect(alarms(page)).toContainText(["above the limit of 160"]);
  await page.getByLabel("Save the chart “Trend”").click();
  await expect(page.locator(".live .problem")).toContainText("played to its end");
  expect((await table(page, "Save the data as CSV")).filter(([series]) => series === "NOx").length).toBeGreaterThan(5);
});

test("an alarm outlasts a stop, a restart and a reload, as do a clip that was being sent and the marked part", async ({ page }) => {
  await openReleased(page, "hot-spot");
  await goTo(page, "Use");
  await openMonitor(page);
  await pick(page, "Play a file", [released("new-shell.webm")]);
  await expect(alarms(page)).toHaveText(["Hot spotActive"]);
  await page.evaluate(() => {
    const press = (name: string) => [...document.querySelectorAll("button")].find(({ textContent }) => textContent === name)!.click();
    ["Send for labelling", "Stop watching"].forEach(press);
  });
  await expect(alarms(page)).toHaveText(["Hot spotOver, not acknowledged"]);
  await expect(entries(page).filter({ hasText: /Alarm over Hot spot \(still active/ })).toHaveCount(1);
  await expect(entries(page).filter({ hasText: /Sent for labelling live-.*webm/ })).toHaveCount(1);

  await pick(page, "Play a file", [released("new-shell.webm")]);
  await expect(readout(page).locator("strong")).toHaveText("Taking the reference");
  await expect(alarms(page)).toHaveText(["Hot spotOver, not acknowledged"]);
  await page.getByText("Settings", { exact: true }).click();
  await page.getByLabel("Mark the part to watch").check();
  await drag(page, page.locator(".live .drawing"), [0.25, 0.01], [0.999, 0.99]);
  await button(page, "Stop watching").click();
  await saved(page);

  await page.reload();
  await openMonitor(page);
  await expect(alarms(page).first()).toHaveText("Hot spotOver, not acknowledged");
  await button(page, "Acknowledge").click();
  await expect(alarms(page)).toHaveCount(0);
  await pick(page, "Play a file", [released("new-shell.webm")]);
  await page.getByText("Settings", { exact: true }).click();
  await page.getByLabel("Mark the part to watch").check();
  await expect(page.getByLabel("Left")).toHaveValue("24");
  await button(page, "Back to the project").click();
  await goTo(page, "Data");
  await expect(summary(page)).toContainText("3 videos");
});
