// Emberlens beside TensorFlow.js, ONNX Runtime Web and burn's plain operations, in one Chromium.

import { execFileSync } from "node:child_process";
import { createReadStream, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { availableParallelism } from "node:os";
import { basename, extname, join } from "node:path";
import { type Browser, expect, type Page, test } from "@playwright/test";
import { buildSync } from "esbuild";
import type { Timing } from "./peer-page";

const here = import.meta.dirname;
const scratch = join(here, "../../target/bench");
const CORES = Math.min(availableParallelism(), 4);
const LIBRARIES = {
  tensorflow: ["@tensorflow/tfjs/dist/tf.min.js", "@tensorflow/tfjs-backend-wasm/dist/tf-backend-wasm.min.js", "@tensorflow/tfjs-backend-webgpu/dist/tf-backend-webgpu.min.js"],
  onnxRuntime: ["onnxruntime-web/dist/ort.wasm.min.js"],
};

function ours(page: Page, speedTest: object, options: object): Promise<Timing & { weights: string }> {
  return page.evaluate(
    async ([speedTest, options]) => {
      const timing = await emberlens.time(speedTest, { backend: "cpu", ...options });
      return { ...timing, weights: timing.weights.toBase64() };
    },
    [speedTest, options],
  );
}

const TYPES: Record<string, string> = { ".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm" };

/** Serves each peer's page with the headers that its threads need, and Emberlens does without. */
const server = createServer((request, response) => {
  const headers = { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" };
  const name = request.url!.slice(1);
  if (name in LIBRARIES) {
    const scripts = [...LIBRARIES[name as keyof typeof LIBRARIES], "peer-page.js"].map((script) => `<script src="/${script}"></script>`);
    return response.writeHead(200, { ...headers, "content-type": "text/html" }).end(scripts.join(""));
  }
  const path = [join(here, "node_modules", name), join(scratch, name), join(here, "node_modules/@tensorflow/tfjs-backend-wasm/dist", basename(name))].find(existsSync);
  if (!path) return response.writeHead(404).end();
  createReadStream(path).pipe(response.writeHead(200, { ...headers, "content-type": TYPES[extname(name)] ?? "application/octet-stream" }));
});

async function peer(browser: Browser, library: keyof typeof LIBRARIES, ...values: unknown[]): Promise<Timing> {
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/${library}`);
  const timing = await page.evaluate(([library, values]) => (globalThis as any).peers[library](...values), [library, values] as const);
  await page.close();
  return timing;
}

function exportOnnx(name: string, weights: string) {
  const output = join(scratch, `${name}.onnx`);
  if (name !== "cnn" && existsSync(output)) return;
  execFileSync(process.env.EMBERLENS_PYTHON!, ["-W", "ignore", join(here, "export_onnx.py"), name, weights, output]);
}

/** The CNN's first weights depend on its images, so the peers get them afresh for each batch. */
function shareCnn(timing: { weights: string }) {
  writeFileSync(join(scratch, "cnn.safetensors"), Buffer.from(timing.weights, "base64"));
}

function expectSameOutputs(found: Timing, expected: Timing, tolerance = 1e-3) {
  expect(found.outputs).toHaveLength(expected.outputs.length);
  const scale = Math.max(...expected.outputs.map(Math.abs));
  expect(Math.max(...found.outputs.map((value, index) => Math.abs(value - expected.outputs[index])))).toBeLessThan(tolerance * scale);
}

function report(title: string, own: Timing, others: Record<string, Timing>) {
  const milliseconds = ({ seconds }: Timing) => `${(1000 * seconds).toFixed(1)} ms`;
  const beside = Object.entries(others).map(([name, other]) => `${name} ${milliseconds(other)} (${(other.seconds / own.seconds).toFixed(2)}×)`);
  console.log([`${title}: Emberlens ${milliseconds(own)}`, ...beside].join("; "));
}

test.beforeAll(() => {
  mkdirSync(scratch, { recursive: true });
  buildSync({ entryPoints: [join(here, "peer-page.ts")], bundle: true, globalName: "peers", outdir: scratch });
});
test.beforeAll(() => new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening)));
test.afterAll(() => void server.close());
test.beforeEach(({ page }) => page.goto("./"));

test("CNN forward", async ({ page, browser }) => {
  for (const [batch, threads] of [[32, 1], [32, CORES], [7, 1], [1, 1]]) {
    const repeats = batch === 32 ? 31 : 101;
    const own = await ours(page, { workload: "cnn-forward", batch, repeats }, { workers: threads });
    shareCnn(own);
    exportOnnx("cnn", join(scratch, "cnn.safetensors"));
    const others = {
      "TensorFlow.js": await peer(browser, "tensorflow", "wasm", threads, batch, false, repeats),
      "ONNX Runtime": await peer(browser, "onnxRuntime", "cnn", threads, batch, 64, repeats),
      ...(threads === 1 && { "plain burn": await ours(page, { workload: "cnn-forward", batch, repeats: 7, kernels: false }, { workers: 1 }) }),
    };
    Object.values(others).forEach((other) => expectSameOutputs(other, own));
    report(`CNN forward, batch ${batch}, ${threads} thread(s)`, own, others);
  }
});

test("training steps", async ({ page, browser }) => {
  const cases = [["cnn-step", 32], ["cnn-step", 16], ["cnn-step", 7], ["cnn-step", 1], ["gan-step", 16], ["gan-step", 7], ["paper-gan-step", 16]] as const;
  for (const [workload, batch] of cases) {
    const repeats = workload === "paper-gan-step" ? 3 : 31;
    const own = await ours(page, { workload, batch, repeats }, { workers: 1 });
    const plain = await ours(page, { workload, batch, repeats: Math.min(repeats, 5), kernels: false }, { workers: 1 });
    expectSameOutputs(plain, own, 1e-2);
    report(`${workload}, batch ${batch}, 1 worker`, own, { "plain burn": plain });
    if (batch >= 16) {
      const together = await ours(page, { workload, batch, repeats }, { workers: CORES });
      expect(together.outputs).toEqual(own.outputs);
      report(`${workload}, batch ${batch}, ${CORES} workers`, together, { "1 worker": own });
    }
    if (batch === 32) {
      shareCnn(own);
      const forward = await peer(browser, "tensorflow", "wasm", 1, batch, false, repeats);
      console.log(`  one worker's step takes ${(own.seconds / forward.seconds).toFixed(2)} TensorFlow.js forward passes`);
    }
  }
});

test("pretrained features", async ({ page, browser }) => {
  for (const [name, side, repeats] of [["mobilenet", 224, 51], ["inception", 299, 5]] as const) {
    exportOnnx(name, join(here, `../../dist/models/${name}.safetensors`));
    for (const [batch, threads] of [[1, 1], [2 * CORES, CORES]]) {
      const own = await ours(page, { workload: name, batch, repeats }, { workers: threads });
      const other = await peer(browser, "onnxRuntime", name, threads, batch, side, repeats);
      expectSameOutputs(other, own);
      report(`${name}, ${batch} image(s), ${threads} thread(s)`, own, { "ONNX Runtime": other });
    }
  }
});

test("WebGPU step", async ({ page, browser }) => {
  const adapter = await page.evaluate(async () => (await navigator.gpu.requestAdapter())!.info.architecture);
  const options = { backend: "webgpu", workers: 1 };
  const forward = await ours(page, { workload: "cnn-forward", batch: 32, repeats: 1 }, options);
  shareCnn(forward);
  const other = await peer(browser, "tensorflow", "webgpu", 1, 32, true, 3);
  expectSameOutputs(other, forward);
  report(`CNN step, batch 32, WebGPU on ${adapter}`, await ours(page, { workload: "cnn-step", batch: 32, repeats: 3 }, options), {
    "TensorFlow.js": other,
    "plain burn": await ours(page, { workload: "cnn-step", batch: 32, repeats: 1, kernels: false }, options),
  });
});

/** Added to the worker's script: totals of what it asks of the GPU, sent at each read-back. */
function countGpuCalls() {
  const totals: Record<string, number> = {};
  const channel = new BroadcastChannel("gpu");
  const OWN_TIME = "ms of the worker's own time";
  let readAt = 0;
  const count = (owner: any, method: string, name: string, amount: (values: any[]) => number = () => 1) => {
    const original = owner.prototype[method];
    owner.prototype[method] = function (...values: any[]) {
      totals[name] = (totals[name] ?? 0) + amount(values);
      if (name !== "read-backs") return original.apply(this, values);
      // A real GPU is done sooner than the worker can ask again, so this time limits a step there.
      totals[OWN_TIME] = (totals[OWN_TIME] ?? 0) + performance.now() - readAt;
      channel.postMessage(totals);
      return original.apply(this, values).then(() => void (readAt = performance.now()));
    };
  };
  count(GPUComputePassEncoder, "dispatchWorkgroups", "dispatches");
  count(GPUQueue, "submit", "submissions");
  count(GPUQueue, "writeBuffer", "bytes sent", ([, , bytes, , size]) => size ?? bytes.byteLength);
  count(GPUBuffer, "mapAsync", "read-backs");
}

test("WebGPU traffic", async ({ page }) => {
  await page.route("**/worker.js", async (route) => route.fulfill({ body: `(${countGpuCalls})();${await (await route.fetch()).text()}` }));
  await page.evaluate(() => (new BroadcastChannel("gpu").onmessage = ({ data }) => (globalThis as any).gpuTotals.push(data)));
  for (const [workload, kernels] of [["cnn-step", true], ["cnn-step", false], ["gan-step", true], ["gan-step", false]] as const) {
    const STEPS = 15;
    await page.evaluate(() => Object.assign(globalThis, { gpuTotals: [] }));
    await ours(page, { workload, batch: 2, kernels, repeats: STEPS }, { backend: "webgpu" });
    // One entry for each reading of the loss.
    const totals: Record<string, number>[] = await page.evaluate(() => (globalThis as any).gpuTotals);
    const median = (name: string) => totals.slice(-STEPS).map((total, step) => total[name] - totals.at(step - STEPS - 1)![name]).sort((a, b) => a - b)[STEPS >> 1];
    const each = Object.keys(totals.at(-1)!).map((name) => `${+median(name).toFixed(1)} ${name}`);
    console.log(`${workload}, batch 2, ${kernels ? "our kernels" : "plain burn"}, a step and a reading of its loss: ${each.join(", ")}`);
  }
});
