import { expect } from "@playwright/test";
import { type Fixture, inPage, text } from "./helpers";
import { button, configure, drag, drop, goTo, settled, SLOW, table, test } from "./page";
import { boxes, HEADER, shell, shellClips } from "./shell";

const study = "hot-spot";
let clips: Fixture[];

test.beforeAll(async ({ browser }) => {
  clips = await shellClips(browser);
});

test("a script trains, saves, reloads and gets a verdict on every frame", async ({ page, browser }) => {
  const { report, steps, results } = await page.evaluate(
    async ({ study, files, fresh }) => {
      const steps: number[] = [];
      const onProgress = (event: any) => event.stage === "fit" && steps.push(event.step);
      const model = await emberlens.train({ study, steps: 3, batch: 4 }, files, { onProgress });
      return { report: model.report, steps, results: await (await emberlens.load(await model.save())).predict(fresh) };
    },
    { study, files: await inPage(page, clips), fresh: await inPage(page, [await shell(browser, "new.webm", 4, 40)]) },
  );
  expect(steps).toEqual([1, 2, 3]);
  expect(report).toMatchObject({ wholeVideos: true, classes: ["normal", "hot-spot"], scores: { frames: 120 } });
  expect(report.test.accuracy).toBeGreaterThan(report.test.baseline);
  expect(results.map((result: any) => result.frame)).toEqual([...Array(70).keys()]);
  expect([results[5].label, results[35].label, results[69].label]).toEqual(["reference", "normal", "hot-spot"]);
  const { x, y, width, height } = results[69].boxes[0];
  expect(Math.hypot(x + width / 2 - 60, y + height / 2 - 40)).toBeLessThan(3);
});

test("the ready-made model never calls a clip normal that starts with a glow", async ({ page, browser }) => {
  const { finding, results, notes } = await page.evaluate(
    async ({ study, files }) => {
      const model = await emberlens.load(study);
      const results = await model.predict(files);
      return { finding: model.report.finding, results, notes: results.notes };
    },
    { study, files: await inPage(page, [await shell(browser, "late.webm", 5, -20), clips[2]]) },
  );
  expect(finding).toContain("only simulated furnaces");
  expect(results.map((result: any) => result.alarm)).toEqual([...Array(70).fill(true), ...Array(70).fill(false)]);
  expect(notes).toEqual([expect.stringContaining("already glows")]);
});

test("faults get a sentence and a code", async ({ page, browser }) => {
  const cases: [Fixture[], string, string][] = [
    [[await shell(browser, "short.webm", 1, 5, 20)], "clip-too-short", "“short.webm” lasts 2.0 s"],
    [[clips[0], text("l.csv", `${HEADER}a.webm,1,50,200,10,8,8`)], "box-outside-frame", "96 × 64 pixels"],
    [[clips[0], text("l.csv", `${HEADER}a.webm,1,50,20,10,wide,8`)], "bad-box", "Line 2"],
    [[clips[0], text("l.csv", HEADER)], "no-abnormal-frame", "nothing to learn"],
    [[clips[3]], "no-video", "needs video"],
  ];
  for (const [fixtures, code, words] of cases) {
    const failure = await page.evaluate(
      ({ study, files }) => emberlens.train({ study }, files).catch(({ code, message }: any) => ({ code, message })),
      { study, files: await inPage(page, fixtures) },
    );
    expect(failure).toEqual({ code, message: expect.stringContaining(words) });
  }
});

test("the CRNN trains and watches on WebGPU, and agrees with the CPU", async ({ page, browser }) => {
  const fixtures = [await shell(browser, "a.webm", 1, 8, 12), await shell(browser, "b.webm", 2, 8, 12)];
  const labels = text("l.csv", HEADER + ["a", "b"].flatMap((name) => [8, 11].map((frame) => `${name}.webm,1,${frame},56,36,8,8\n`)).join(""));
  const files = await inPage(page, [...fixtures, labels]);
  const outcome = (backend: string) =>
    page.evaluate(
      async ({ study, files, backend }) => {
        const spot = { referenceSeconds: 0.5, fromScratch: true };
        const model = await emberlens.train({ study, steps: 2, batch: 2, folds: 1, spot }, files, { backend });
        const results = await model.predict([files[0]], { backend });
        return { backend: model.report.backend, scores: results.slice(5).map((result: any) => result.probabilities["hot-spot"]) };
      },
      { study, files, backend },
    );
  const [gpu, cpu] = [await outcome("webgpu"), await outcome("cpu")];
  expect([gpu.backend, cpu.backend]).toEqual(["webgpu", "cpu"]);
  expect(Math.max(...cpu.scores) - Math.min(...cpu.scores)).toBeGreaterThan(0.02);
  expect(gpu.scores).toEqual(cpu.scores.map((score: number) => expect.closeTo(score, 2)));
});

test("the five steps: mark, label, reload, train, tune and watch", async ({ page }) => {
  await drop(page, [...clips.slice(0, 3), text("labels.csv", HEADER + boxes("=b.webm", 50))]);
  await settled(page, "3 videos");
  await expect(page.getByRole("img", { name: "Residual", exact: true })).toBeVisible();
  await drag(page, page.locator(".drawing"), [0.125, 0], [1, 1]);
  await expect(page.getByLabel("Left")).toHaveValue("12");

  await goTo(page, "Label");
  await page.getByLabel("Video").selectOption("a.webm");
  for (const [frame, reach] of [[45, 0.05], [69, 0.08]]) {
    await page.getByLabel("Frame", { exact: true }).fill(String(frame));
    await drag(page, page.locator(".drawing").first(), [0.625 - reach, 0.625 - 1.5 * reach], [0.625 + reach, 0.625 + 1.5 * reach]);
  }
  await page.getByLabel("Frame", { exact: true }).fill("60");
  await expect(page.locator(".mask")).toHaveAttribute("d", /^M5\d/);
  await settled(page, "4 key frames");
  await page.reload();
  await settled(page, "4 key frames");
  expect((await table(page, "Export labels")).map((row) => row.slice(0, 3).join())).toEqual(["'=b.webm,1,50", "'=b.webm,1,69", "a.webm,1,45", "a.webm,1,69"]);

  await goTo(page, "Train");
  await configure(page, { "Training steps": 4, "Batch size": 4 });
  await button(page, "Train").click();
  await expect(page.getByText("The model is ready")).toBeVisible(SLOW);
  await expect(page.getByRole("img", { name: "The first layer's kernels" })).toBeVisible();

  await goTo(page, "Results");
  await expect(page.locator(".finding")).toContainText("3 videos it had never seen");
  const own = page.getByRole("row", { name: "This model" });
  const before = await own.innerText();
  await page.getByRole("slider", { name: "Sensitivity" }).fill("99");
  await expect(own).not.toHaveText(before, { useInnerText: true });
  await page.getByRole("slider", { name: "Sensitivity" }).fill("30");
  await button(page, "Run the comparisons").click();
  await expect(page.getByRole("row", { name: "No grey consistency" })).toBeVisible(SLOW);

  await goTo(page, "Use");
  await drop(page, [clips[0]]);
  await expect(page.locator(".verdict")).toHaveText("Hot spot");
  await button(page, "Play").click();
  await expect(page.getByRole("region", { name: "Growth" })).toContainText(/at the limit in about|reached the limit/);
  expect((await table(page, "Download the events")).map((row) => [row[0], row[5]])).toEqual([["a.webm", "69"]]);
});

test("the example gives a first answer with no training, and says what the model has seen", async ({ page }) => {
  await page.getByRole("button", { name: "Furnace shell example" }).click();
  await settled(page, "4 videos");
  await button(page, "First answer, without labels").click();
  await expect(page.getByText("has seen only simulated furnaces")).toBeVisible();
  await expect(page.locator(".verdict")).toHaveText("Hot spot", SLOW);
});
