import { expect, test } from "@playwright/test";
import { zipSync } from "fflate";
import { flame, flameImages, flameVideo, HEIGHT, inPage, png, STATES, text, WIDTH } from "./helpers";

const QUICK = { study: "flame-state", classifier: "pretrained" };

test.beforeEach(({ page }) => page.goto("./"));

test("inspect reads files by content, as displayed", async ({ page, browser }) => {
  const files = await inPage(page, [
    png("image.mp4", flame(0, 0)),
    await flameVideo(browser, "turned.mp4", [0, 1], { rotation: 90 }),
    await flameVideo(browser, "plain.webm", [0]),
    text("table.csv", "file;heat\na;1,5\nb;\nc;2,5\n"),
  ]);
  expect(await page.evaluate((files) => Promise.all(files.map((file) => emberlens.inspect(file))), files)).toMatchObject([
    { kind: "image", width: WIDTH, height: HEIGHT },
    { kind: "video", width: HEIGHT, height: WIDTH, frames: 20 },
    { kind: "video", width: WIDTH, height: HEIGHT, frames: 10 },
    {
      kind: "table",
      rows: 3,
      columns: [
        { name: "file", type: "text", missing: 0 },
        { name: "heat", type: "number", missing: 1, mean: 2 },
      ],
    },
  ]);
});

test("a model trains from folders, predicts, and is the same after saving", async ({ page }) => {
  const fresh = flameImages(2, 1);
  const files = { training: await inPage(page, flameImages(15)), fresh: await inPage(page, fresh) };
  const { report, before, after } = await page.evaluate(async ({ training, fresh }) => {
    const model = await emberlens.train({ study: "flame-state", augment: "none", steps: 20, folds: 1 }, training);
    const loaded = await emberlens.load(await model.save());
    return { report: model.report, before: await model.predict(fresh), after: await loaded.predict(fresh) };
  }, files);
  expect(report).toMatchObject({ backend: "cpu", classes: STATES.toSorted(), split: { kind: "images" } });
  expect(report.test.accuracy).toBeGreaterThan(0.85);
  expect(before.map((result: any) => [result.file, result.label])).toEqual(fresh.map(({ name }) => [name, name.split("/")[0]]));
  expect(after).toEqual(before);
});

test("one long recording trains from time ranges and gives a timeline", async ({ page, browser }) => {
  const states = [0, 1, 2, 0, 1, 2].flatMap((state) => Array(4).fill(state));
  const rows = [0, 1, 2, 3, 4, 5].map((part) => `long.mp4,${STATES[part % 3]},${4 * part},${4 * part + 4}`);
  const training = await inPage(page, [
    await flameVideo(browser, "long.mp4", states),
    text("labels.csv", ["file,label,start,end", ...rows, "gone.mp4,back,,"].join("\n")),
  ]);
  const fresh = await inPage(page, [await flameVideo(browser, "new.webm", [2, 2, 2, 0, 0, 0], { seed: 1 })]);
  const { report, results } = await page.evaluate(
    async ({ recipe, training, fresh }) => {
      const model = await emberlens.train(recipe, training);
      return { report: model.report, results: await model.predict(fresh) };
    },
    { recipe: QUICK, training, fresh },
  );
  expect(report.split).toMatchObject({ kind: "blocks", classFrames: [80, 80, 80] });
  expect(report.notes).toContain("1 label row names a file that is not among those given.");
  expect(results).toHaveLength(60);
  expect(results[25]).toMatchObject({ file: "new.webm", frame: 25, time: expect.closeTo(2.5), label: "back" });
  expect(results[59]).toMatchObject({ frame: 59, label: "forward" });
});

test("a ZIP gives the same model as its folders, and a bad file in it is listed", async ({ page }) => {
  const images = flameImages(6);
  const entries = [...images, text("back/Thumbs.db", "x"), { name: "back/bad.png", buffer: images[0].buffer.subarray(0, 90) }];
  const buffer = Buffer.from(zipSync(Object.fromEntries(entries.map(({ name, buffer }) => [name, buffer]))));
  const sets = [await inPage(page, images), await inPage(page, [{ name: "set.zip", mimeType: "", buffer }])];
  const [loose, zipped] = await page.evaluate(
    ({ recipe, sets }) => Promise.all(sets.map(async (files) => (await emberlens.train(recipe, files)).report)),
    { recipe: QUICK, sets },
  );
  expect([zipped.test, zipped.members]).toEqual([loose.test, loose.members]);
  expect(zipped.notes).toEqual([...loose.notes, expect.stringContaining("“set.zip/back/bad.png” is damaged")]);
});

test("a recording cut short gives the frames before the cut", async ({ page, browser }) => {
  const whole = await flameVideo(browser, "cut.mp4", [0, 0, 1, 1, 2, 2]);
  const cut = await inPage(page, [{ ...whole, buffer: whole.buffer.subarray(0, whole.buffer.length * 0.5) }]);
  const { frames, results, skipped } = await page.evaluate(
    async ({ recipe, training, cut }) => {
      const results = await (await emberlens.train(recipe, training)).predict(cut);
      return { frames: (await emberlens.inspect(cut[0])).frames, results, skipped: results.skipped };
    },
    { recipe: QUICK, training: await inPage(page, flameImages(6)), cut },
  );
  for (const count of [frames, results.length]) expect(count > 15 && count < 40, `${count} frames`).toBe(true);
  expect(skipped).toEqual([expect.stringContaining("Part of “cut.mp4” is damaged or missing")]);
});

test("the seed alone decides the model, whatever the number of workers", async ({ page }) => {
  const runs = await page.evaluate(
    async (files) => {
      const runs = [];
      for (const [seed, workers] of [[1, 1], [1, 3], [2, 3]]) {
        const steps: number[] = [];
        const onProgress = (event: any) => event.stage === "fit" && steps.push(event.step);
        const recipe = { study: "flame-state", classifier: "cnn", augment: "classic", folds: 1, steps: 4, batch: 20, seed };
        const model = await emberlens.train(recipe, files, { workers, onProgress });
        runs.push({ steps, results: await model.predict(files.slice(0, 2)) });
      }
      return runs;
    },
    await inPage(page, flameImages(8)),
  );
  expect(runs[0].steps).toEqual([1, 2, 3, 4]);
  expect(runs[1]).toEqual(runs[0]);
  expect(runs[2]).not.toEqual(runs[0]);
});

test("a run whose worker dies goes on and gives the same model", async ({ page }) => {
  const train = async (isKilled: boolean) => {
    const files = await inPage(page, flameImages(8));
    await page.exposeFunction(`step${isKilled}`, async () => {
      if (isKilled) await page.workers().at(-1)?.evaluate(() => (globalThis as any).emberlensGlue.die("test")).catch(() => {});
    });
    return page.evaluate(
      async ({ files, hook }) => {
        let firstSteps = 0;
        const onProgress = (event: any) => event.stage === "fit" && event.step === 1 && firstSteps++ === 0 && (globalThis as any)[hook]();
        const recipe = { study: "flame-state", classifier: "cnn", augment: "none", folds: 1, steps: 40 };
        const model = await emberlens.train(recipe, files, { workers: 2, onProgress });
        return { firstSteps, results: await model.predict(files.slice(0, 2)) };
      },
      { files, hook: `step${isKilled}` },
    );
  };
  const [unbroken, broken] = [await train(false), await train(true)];
  expect([unbroken.firstSteps, broken.firstSteps]).toEqual([1, 2]);
  expect(broken.results).toEqual(unbroken.results);
});

test("an abort rejects the run and ends its workers", async ({ page }) => {
  const code = await page.evaluate(
    (files) => {
      const stop = new AbortController();
      const options = { signal: stop.signal, onProgress: (event: any) => event.stage === "fit" && stop.abort() };
      return emberlens.train({ study: "flame-state" }, files, options).catch((error: any) => error.code);
    },
    await inPage(page, flameImages(8)),
  );
  expect(code).toBe("cancelled");
  await expect.poll(() => page.workers()).toEqual([]);
});

test("distance is about zero for a set with itself, and grows with the difference", async ({ page }) => {
  const black = [0, 1].map((number) => png(`${number}.png`, new Uint8ClampedArray(4 * WIDTH * HEIGHT)));
  const sets = [flameImages(4), flameImages(4, 1), black];
  const [same, alike, unlike, inception] = await page.evaluate(
    async (sets) => [
      ...(await Promise.all(sets.map((other) => emberlens.distance(sets[0], other)))),
      await emberlens.distance(sets[2], sets[0].slice(0, 2), { features: "inception" }),
    ],
    await Promise.all(sets.map((set) => inPage(page, set))),
  );
  expect(same.fid).toBeLessThan(1e-6);
  expect(unlike.fid).toBeGreaterThan(2 * alike.fid);
  expect(unlike.kid).toBeGreaterThan(alike.kid);
  expect(inception.fid).toBeGreaterThan(1);
});

for (const [code, cause, recipe, files] of [
  ["one-class", "Only one class, “forward”", QUICK, flameImages(6, 0, ["forward"])],
  ["too-few-frames", "“back” has 2", QUICK, flameImages(2)],
  ["unknown-format", "“clip.mp4” is not", QUICK, [text("clip.mp4", "\0\x01\x02")]],
  ["empty-file", "“a.png” is empty", QUICK, [text("a.png", "")]],
  ["missing-column", "no “label” column", QUICK, [png("a.png", flame(0, 0)), text("l.csv", "file,state\na.png,x")]],
  ["bad-setting", "“folds” is 0", { ...QUICK, folds: 0 }, []],
  ["bad-setting", '“augment” is "more"', { ...QUICK, augment: "more" }, []],
] as const) {
  test(`training rejects with ${code}: ${cause}`, async ({ page }) => {
    const failure = await page.evaluate(
      ({ recipe, files }) => emberlens.train(recipe, files).catch((error: any) => [error instanceof Error, error.code, error.message]),
      { recipe, files: await inPage(page, [...files]) },
    );
    expect(failure).toEqual([true, code, expect.stringContaining(cause)]);
  });
}
