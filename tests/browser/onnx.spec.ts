import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { type Fixture, flame, flameImages, HEIGHT, png, seeded, STATES, text, WIDTH } from "./helpers";
import { type Exported, expectAgreement, exported, exportOf, losslessVideo, probabilities, videoFrames } from "./onnx";
import { burnerClips, burnerLabels, DATA, dataFile, picked } from "./real-data";
import { bandImages, boilerLog, FAULTS, plantLog } from "./sensor";
import { shellClips, shellPictures } from "./shell";

const [PICTURES, TABLES] = [1e-3, 1e-4];

test.beforeEach(({ page }) => page.goto("./"));

const count = <T>(length: number, make: (number: number) => T): T[] => Array.from({ length }, (_, number) => make(number));
const asFrames = (pictures: Uint8ClampedArray[], width = WIDTH) => pictures.map((rgba, number) => png(`frames/${100 + number}.png`, rgba, width));
const renamed = (name: string, fixture: Fixture): Fixture => ({ ...fixture, name });

function stretched(rgba: Uint8ClampedArray, width: number, height: number): Uint8ClampedArray {
  const pixels = new Uint32Array(rgba.buffer);
  const nearest = (_: number, pixel: number) => pixels[Math.floor((Math.floor(pixel / width) * HEIGHT) / height) * WIDTH + Math.floor(((pixel % width) * WIDTH) / width)];
  return new Uint8ClampedArray(new Uint32Array(width * height).map(nearest).buffer);
}

/** Two flames at once, so that no class is certain, at any size and with grain of its own. */
function doubtful(seed: number, width: number, height: number): Uint8ClampedArray {
  const [random, first, second] = [seeded(seed), flame(seed % 3, seed), flame((seed + 1) % 3, seed + 50)];
  const both = first.map((value, byte) => 0.6 * (value + second[byte]));
  return stretched(both, width, height).map((value, byte) => (byte % 4 === 3 ? 255 : value + 30 * (random() - 0.5)));
}

/** The red of a picture as 12 bits of grey. */
const deep = (name: string, rgba: Uint8ClampedArray, width = WIDTH) =>
  png(name, Uint16Array.from({ length: rgba.length / 4 }, (_, pixel) => 15 * rgba[4 * pixel] + rgba[4 * pixel + 2]), width);

function expectStatuses(what: string, { status, about }: any, predictions: any[]): void {
  if (about.inputs) expect(status.map((place: number) => about.statuses[place]), what).toEqual(predictions.map((prediction) => prediction.status));
}

async function expectStates(what: string, model: Exported, heading: string, files: Fixture[], tolerance: number): Promise<void> {
  const results = model.run(heading, files);
  expect([results.names[0], results.about.classes]).toEqual(["probabilities", model.report.classes]);
  const predictions = await model.predict(files);
  expectStatuses(what, results, predictions);
  expectAgreement(what, results.probabilities, probabilities(model, predictions), tolerance);
}

/** In standard deviations of the held-out readings. */
function expectValues(what: string, model: Exported, results: any, predictions: any[], tolerance: number, outputs = ["value", "low", "high"]): void {
  const readings: number[] = model.report.trace.measured;
  const mean = readings.reduce((sum, reading) => sum + reading) / readings.length;
  const deviation = Math.hypot(...readings.map((reading) => reading - mean)) / Math.sqrt(readings.length);
  const scaled = (value: number | null) => (value === null ? null : value / deviation);
  const expected = outputs.flatMap((output) => predictions.map((prediction) => scaled(prediction[output.split("_")[0]])));
  expectStatuses(what, results, predictions);
  expect(results.names[0]).toBe("value");
  expectAgreement(what, outputs.flatMap((output) => results[output].map(scaled)), expected, tolerance);
}

test("flame state: a cropped blend agrees on stills of any size, and along a video", async ({ page }) => {
  // Every fourth frame shows another state, so that no member is sure and several share the blend.
  const clip = (number: number) => count(8, (frame) => flame((number + Number(frame % 4 === 3)) % 3, 10 * number + frame));
  const clips = count(9, (number) => losslessVideo(`${STATES[number % 3]}/${number}.avi`, clip(number), WIDTH, 2));
  const crop = { x: 0.11, y: 0.05, width: 0.8, height: 0.87 };
  const model = await exported(page, { study: "flame-state", steps: 20, folds: 1, augment: "none", interval: 0.5, crop }, clips);
  for (const [width, height] of [[1280, 720], [WIDTH, HEIGHT], [37, 301]]) {
    await expectStates(`flame state, ${width}×${height}`, model, "Pictures", asFrames(count(2, (seed) => doubtful(seed, width, height)), width), PICTURES);
  }
  const pictures = count(9, (seed) => doubtful(seed, 160, 90));
  const [results, expected] = [model.run("Pictures", asFrames(pictures, 160)), await model.predict([losslessVideo("new.avi", pictures, 160, 2)])];
  expect(results.about).toMatchObject({ interval_seconds: 0.5, past_frames: 4 });
  expect(results.probabilities_in_video).not.toEqual(results.probabilities);
  expectAgreement("flame state, video", results.probabilities_in_video, probabilities(model, expected), PICTURES);
});

test("flame state: the CNN alone agrees, and so does MobileNet alone on deep images", async ({ page }) => {
  const pictures = count(3, (seed) => doubtful(seed, 640, 360));
  const cnn = await exported(page, { study: "flame-state", classifier: "cnn", steps: 15, folds: 1, augment: "none" }, flameImages(10));
  await expectStates("flame CNN", cnn, "Pictures", asFrames(pictures, 640), PICTURES);
  const training = count(30, (seed) => deep(`${STATES[seed % 3]}/${seed}.png`, flame(seed % 3, seed)));
  const pretrained = await exported(page, { study: "flame-state", classifier: "pretrained", folds: 1 }, training);
  await expectStates("deep MobileNet", pretrained, "Pictures", pictures.map((rgba, number) => deep(`frames/${number}.png`, rgba, 640)), PICTURES);
});

/** With holes, spikes, a category and a constant. Cells have few digits, so many lie exactly on a forest's threshold. */
function untidyTable(name: string, rows: number, seed: number, fuels: string[]): Fixture {
  const random = seeded(seed);
  const lines = count(rows, (row) => {
    const [heat, oxygen, fuel] = [850 + 15 * random(), 6 + 4 * random(), Math.floor(fuels.length * random())];
    const dioxin = 0.1 * Math.exp((850 - heat) / 8 + 0.3 * fuel + 0.1 * (oxygen - 8) + 0.5 * random());
    return [row % 41 === 7 ? 99999 : heat.toFixed(1), row % 13 === 5 ? "" : oxygen.toFixed(1), fuels[fuel], 7, random(), dioxin.toFixed(4)].join();
  });
  return text(name, ["Heat,Oxygen,Fuel,Line,Draught,Dioxin", ...lines].join("\n"));
}

test("emission risk and a soft sensor agree on untidy rows", async ({ page }) => {
  const [training, files] = [[untidyTable("plant.csv", 120, 0, ["wood", "coal", "waste"])], [untidyTable("new.csv", 2000, 1, ["waste", "wood", "peat", "coal", ""])]];
  const risk = await exported(page, { study: "emission-risk", steps: 20, folds: 2, repeats: 1 }, training);
  expect(risk.report.inputs).toContain("Fuel");
  await expectStates("emission risk", risk, "Tables", files, TABLES);
  for (const regressor of ["auto", "dbm-lssvr"]) {
    const sensor = await exported(page, { study: "soft-sensor", regressor, folds: 1, steps: 4 }, training);
    expectValues(`soft sensor, ${regressor}`, sensor, sensor.run("Tables", files), await sensor.predict(files), TABLES);
  }
});

/** Without its row of units. */
const plainLog = (rows: number, seed: number) => text("new.csv", plantLog(rows, 3, seed).buffer.toString().replace(/\n,+mg.*/, ""));

test("a soft sensor with lags agrees along a log", async ({ page }) => {
  const [model, files] = [await exported(page, { study: "soft-sensor" }, [plantLog(600)]), [plainLog(500, 1)]];
  const results = model.run("Tables", files);
  expect(results.about.past_rows).toBeGreaterThanOrEqual(5);
  expect(results.about.inputs).toEqual(model.report.inputs);
  expectValues("soft sensor with lags", model, results, await model.predict(files), TABLES);
});

test("both studies agree on every kind of fault", async ({ page }) => {
  const [training, files] = [[boilerLog("plant.csv", 500, 0)], [boilerLog("new.csv", 400, 1, FAULTS)]];
  for (const study of ["soft-sensor", "emission-risk"]) {
    const model = await exported(page, { study, target: "NOx", augment: "none", folds: 1 }, training);
    const [results, predictions] = [model.run("Tables", files), await model.predict(files)];
    expect(new Set(results.status).size, study).toBe(4);
    expect(new Set(results.faults).size, study).toBe(5);
    if (study === "soft-sensor") expectValues(study, model, results, predictions, TABLES);
    else await expectStates(study, model, "Tables", files, TABLES);
  }
});

test("a soft sensor agrees on four bands", async ({ page }) => {
  const model = await exported(page, { study: "soft-sensor", folds: 1, steps: 4 }, bandImages(4));
  const images = bandImages(1, 1).slice(0, -1);
  const results = model.run("Pictures", images.map((image, number) => renamed(`frames/${100 + number}.png`, image)));
  expect(results.about.bands).toEqual(["OH", "CN", "CH", "C2"]);
  expectValues("four bands", model, results, (await model.predict(images)).filter((_, image) => image % 4 === 0), PICTURES);
});

test("a soft sensor agrees on deep images with a table", async ({ page }) => {
  const samples = (length: number, seed: number, width: number, height: number) => {
    const random = seeded(seed);
    const cells = count(length, () => [0.5 + 0.5 * random(), random()]);
    const picture = (number: number) => doubtful(3 * number, width, height).map((value) => value * cells[number][0]);
    const rows = cells.map(([gain, air], number) => `${100 + number}.png,${air.toFixed(3)},${(100 * gain + 40 * air + 5 * random()).toFixed(1)}`);
    return [...count(length, (number) => deep(`frames/${100 + number}.png`, picture(number), width)), text("new.csv", ["file,Air,NOx", ...rows].join("\n"))];
  };
  const model = await exported(page, { study: "soft-sensor", inputs: ["Air"], folds: 1, steps: 4 }, samples(40, 0, WIDTH, HEIGHT));
  const files = samples(4, 1, 320, 180);
  expectValues("deep images with a table", model, model.run("Pictures with a table", files), await model.predict(files), PICTURES);
});

test("a soft sensor agrees on video beside a log with lags", async ({ page }) => {
  const recording = (seconds: number, seed: number) => {
    const random = seeded(seed);
    const [gains, air] = [count(seconds, random), count(seconds + 3, random)];
    const pictures = gains.map((gain, second) => flame(1, second).map((value, byte) => (byte % 4 === 3 ? 255 : value * (0.5 + 0.5 * gain))));
    const time = (second: number) => new Date(Date.UTC(2025, 2, 1, 0, 0, second)).toISOString().slice(0, 19).replace("T", " ");
    const rows = gains.map((gain, second) => `${time(second)},${air[second + 3].toFixed(3)},${(60 * gain + 30 * air[second + 1] + 3 * random()).toFixed(1)}`);
    return { pictures, video: losslessVideo("20250301_000000.avi", pictures, WIDTH, 1), log: text("new.csv", ["Time,Air,NOx", ...rows].join("\n")) };
  };
  const [training, later] = [recording(100, 0), recording(12, 1)];
  const sensor = { history: 3, delay: 0, start: Date.UTC(2025, 2, 1) / 1000 };
  const model = await exported(page, { study: "soft-sensor", interval: 1, context: 1, steps: 4, sensor }, [training.video, training.log]);
  const results = model.run("Pictures with a table", [...asFrames(later.pictures), later.log, text("rows.txt", count(12, String).join("\n"))]);
  expect(results.about).toMatchObject({ past_rows: 3, past_frames: 1 });
  expectValues("video with a log", model, results, await model.predict([later.video, later.log]), PICTURES, ["value_in_video", "low_in_video", "high_in_video"]);
});

/** At ten frames a second, from the end of the reference on. It returns the labels seen. */
async function expectVerdicts(what: string, model: Exported, pictures: Uint8ClampedArray[], width: number): Promise<string[]> {
  const results = model.run("Hot spots", asFrames(pictures, width));
  const verdicts = (await model.predict([losslessVideo("new.avi", pictures, width, 10)])).filter(({ label }) => label !== "reference");
  expectAgreement(what, results.probabilities, probabilities(model, verdicts), PICTURES);
  expect(results.alarm).toEqual(verdicts.map(({ alarm }) => alarm));
  return [...new Set(verdicts.map(({ label }, frame) => `${label}, ${results.steady[frame] ? "steady" : "not steady"}`))].sort();
}

test("hot spot: scores, alarms and steadiness agree along a 16:9 video", async ({ page, browser }) => {
  const spot = { shell: { x: 0.1, y: 0.05, width: 0.83, height: 0.9 }, detail: 64 };
  const model = await exported(page, { study: "hot-spot", steps: 3, batch: 4, spot }, await shellClips(browser));
  // Another shell shows for a moment before the spot, and again while the alarm is held.
  const [own, other] = [shellPictures(4, 42, 80), shellPictures(5, 999, 1)[0]];
  const pictures = own.map((rgba, frame) => stretched([35, 36, 72].includes(frame) ? other : rgba, 320, 180));
  const seen = await expectVerdicts("hot spot", model, pictures, 320);
  expect(seen).toEqual(["hot-spot, not steady", "hot-spot, steady", "normal, steady", "unsettled, not steady"]);
});

test.describe("real files", () => {
  test.skip(!DATA, "EMBERLENS_DATA does not point to the real data");
  const table = (...path: string[]) => text("new.csv", readFileSync(dataFile(...path), "utf8"));

  test("steel plates and a gas turbine agree", async ({ page }) => {
    const plates = table("uci", "steel-plates.csv");
    const risk = await exported(page, { study: "emission-risk", augment: "none", folds: 1, repeats: 1 }, [plates]);
    await expectStates("steel plates", risk, "Tables", [plates], TABLES);
    const [year, later] = [table("gas-turbine", "gt_2011.csv"), [table("gas-turbine", "gt_2012.csv")]];
    const months = text("months.csv", year.buffer.toString().split("\n").slice(0, 1500).join("\n"));
    const sensor = await exported(page, { study: "soft-sensor", target: "NOX", folds: 1 }, [months]);
    expectValues("gas turbine", sensor, sensor.run("Tables", later), await sensor.predict(later), TABLES);
  });

  test("the ready-made hot-spot model agrees on a simulated shell", async ({ page }) => {
    const model = await exportOf(page, await page.evaluateHandle(() => emberlens.load("hot-spot")));
    const { pictures, width } = await videoFrames(await picked(page, [dataFile("furnace-shell", "test", "shell-4.mp4")]), count(60, (frame) => (frame < 30 ? frame / 10 : frame / 3 - 7)));
    expect(await expectVerdicts("furnace shell", model, pictures, width)).toContain("hot-spot, steady");
  });

  test("burner clips agree, as flame states and as a soft sensor", async ({ page }) => {
    const clips = burnerClips();
    const frames = await videoFrames(await picked(page, clips.slice(1, 2)), [0, 1, 2, 3]);
    const training = (labels: string) => picked(page, [...clips.filter((_, clip) => clip % 2 === 0), labels]);
    const [stills, video] = [asFrames(frames.pictures, frames.width), losslessVideo("new.avi", frames.pictures, frames.width, 1)];
    const states = await exported(page, { study: "flame-state", augment: "none", steps: 10, folds: 1, interval: 1 }, await training(burnerLabels()));
    await expectStates("burner stills", states, "Pictures", stills, PICTURES);
    expectAgreement("burner video", states.run("Pictures", stills).probabilities_in_video, probabilities(states, await states.predict([video])), PICTURES);
    const ratios = await training(dataFile("burner-video", "equivalence-ratio.csv"));
    const sensor = await exported(page, { study: "soft-sensor", target: "ER1", steps: 4, folds: 1, interval: 2 }, ratios);
    expectValues("burner ratio", sensor, sensor.run("Pictures", stills), await sensor.predict(stills), PICTURES);
  });
});
