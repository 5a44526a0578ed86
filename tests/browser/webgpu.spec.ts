// On a machine without a GPU these run on a software adapter, which is slow: keep them to a few steps.

import { expect, type Page, test } from "@playwright/test";
import { flameImages, inPage } from "./helpers";
import { plantTable } from "./tables";

test.beforeEach(({ page }) => page.goto("./"));

/** Trains, saves and reloads on one backend, and gives what the reloaded model predicts and draws. */
async function outcome(page: Page, backend: string, recipe: object) {
  return page.evaluate(
    async ({ backend, recipe, files }) => {
      const trained = await emberlens.train({ study: "flame-state", folds: 1, ...recipe }, files, { backend });
      const model = await emberlens.load(await trained.save());
      const results = await model.predict([files[0], files.at(-1)], { backend });
      const pixels: number[] = [];
      for (const file of model.report.generation ? await model.generate("forward", 1) : []) {
        const canvas = new OffscreenCanvas(64, 64).getContext("2d")!;
        canvas.drawImage(await createImageBitmap(file), 0, 0);
        pixels.push(...canvas.getImageData(0, 0, 64, 64).data);
      }
      const probabilities = results.flatMap((result: any) => Object.values(result.probabilities));
      return { backend: model.report.backend, probabilities, pixels, fid: model.report.generation?.batches[0].fid };
    },
    { backend, recipe, files: await inPage(page, flameImages(7, 0, ["forward", "back"])) },
  );
}

const largestGap = (first: number[], second: number[]) => Math.max(...first.map((value, index) => Math.abs(value - second[index])));

test("the CNN trains, saves and reloads on WebGPU, and agrees with the CPU", async ({ page }) => {
  const recipe = { classifier: "cnn", augment: "classic", steps: 3, batch: 3 };
  const [gpu, cpu] = [await outcome(page, "webgpu", recipe), await outcome(page, "cpu", recipe)];
  expect([gpu.backend, cpu.backend]).toEqual(["webgpu", "cpu"]);
  expect(largestGap(cpu.probabilities, [0.5, 0.5, 0.5, 0.5])).toBeGreaterThan(0.01);
  expect(largestGap(gpu.probabilities, cpu.probabilities)).toBeLessThan(0.002);
});

for (const [gan, preset] of [["dcgan", "default"], ["lsgan", "default"], ["plain", "default"], ["dcgan", "paper"]]) {
  test(`the ${preset} ${gan} GAN trains, saves and reloads on WebGPU, and agrees with the CPU`, async ({ page }) => {
    test.skip(preset === "paper" && process.env.EMBERLENS_TRIALS !== "long", "it takes a software adapter many minutes");
    test.setTimeout((preset === "paper" ? 40 : 6) * 60_000);
    // The plain GAN starts from small weights, and draws a flat picture at first.
    const ganSteps = gan === "plain" ? 12 : 1;
    const recipe = { classifier: "pretrained", augment: "gan", features: "mobilenet", gan, preset, ganSteps, batch: 2, fidThreshold: 0 };
    const [gpu, cpu] = [await outcome(page, "webgpu", recipe), await outcome(page, "cpu", recipe)];
    expect(gpu.backend).toBe("webgpu");
    expect(new Set(cpu.pixels).size).toBeGreaterThan(10);
    expect(largestGap(gpu.pixels, cpu.pixels)).toBeLessThanOrEqual(3);
    // Its FID runs MobileNet on the GPU too.
    expect(gpu.fid / cpu.fid).toBeCloseTo(1, 1);
  });
}

test("a step of the paper's GAN has the same losses on WebGPU as on the CPU", async ({ page }) => {
  const losses = (backend: string): Promise<number[]> =>
    page.evaluate(async (backend) => (await emberlens.time({ workload: "paper-gan-step", batch: 2, repeats: 1 }, { backend })).outputs, backend);
  const [gpu, cpu] = [await losses("webgpu"), await losses("cpu")];
  expect(cpu.map((loss) => loss > 0.1)).toEqual([true, true]);
  expect(largestGap(gpu, cpu)).toBeLessThan(0.002);
});

const FAULTS = {
  "is lost": () => {
    const { createCommandEncoder } = GPUDevice.prototype;
    GPUDevice.prototype.createCommandEncoder = function (this: GPUDevice, descriptor) {
      this.destroy();
      return createCommandEncoder.call(this, descriptor);
    };
  },
  "gives NaN": () => {
    const { getMappedRange } = GPUBuffer.prototype;
    GPUBuffer.prototype.getMappedRange = function (this: GPUBuffer, ...range) {
      return new Float32Array(getMappedRange.apply(this, range)).fill(NaN).buffer;
    };
  },
};

for (const [name, fault] of Object.entries(FAULTS)) {
  test(`a run whose GPU ${name} goes on with the CPU, and says so`, async ({ page }) => {
    await page.exposeFunction("breakDevice", () => Promise.allSettled(page.workers().map((worker) => worker.evaluate(fault))));
    const report = await page.evaluate(
      async (files) => {
        const onProgress = (event: any) => event.stage === "fit" && event.step === 1 && (globalThis as any).breakDevice();
        const recipe = { study: "flame-state", classifier: "cnn", augment: "none", folds: 1, steps: 30, batch: 2 };
        return (await emberlens.train(recipe, files, { backend: "webgpu", onProgress })).report;
      },
      await inPage(page, flameImages(6)),
    );
    expect(report).toMatchObject({ backend: "cpu", notes: expect.arrayContaining(["WebGPU failed, so the run went on with the CPU."]) });
  });
}

test("the GAN for tables trains, saves and reloads on WebGPU, and agrees with the CPU", async ({ page }) => {
  const curves = await page.evaluate(
    async (files) => {
      const curves: Record<string, number[]> = {};
      for (const backend of ["webgpu", "cpu"]) {
        const trained = await emberlens.train({ study: "emission-risk", augment: "gan", folds: 1, steps: 20 }, files, { backend });
        const { report } = await emberlens.load(await trained.save());
        curves[report.backend] = report.screening.curve.map((point: number[]) => point[1]);
      }
      return curves;
    },
    await inPage(page, [plantTable("plant.csv", 30)]),
  );
  expect(Math.abs(curves.cpu[1] - curves.cpu[0])).toBeGreaterThan(0.01);
  expect(largestGap(curves.webgpu, curves.cpu)).toBeLessThan(0.002);
});
