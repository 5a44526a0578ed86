// Runs inside the peers' page: the same networks and images as Emberlens times, on their libraries.

declare const tf: any;
declare const ort: any;

export interface Timing {
  seconds: number;
  outputs: number[];
}

/** The formula of `emberlens_studies::speed`, channels last. */
function images(count: number, side: number) {
  const size = 3 * side * side;
  return Float32Array.from({ length: count * size }, (_, index) => {
    const [number, byte] = [Math.floor(index / size), index % size];
    return (byte * (7 + 2 * number) + Math.floor(byte / 192) * 13 + 31 * number) % 256;
  });
}

/** The median after one to warm up, as Emberlens takes it. */
async function time(repeats: number, run: () => Promise<Float32Array>): Promise<Timing> {
  const outputs = [...(await run())];
  const times = [];
  while (times.length < repeats) {
    const start = performance.now();
    await run();
    times.push((performance.now() - start) / 1000);
  }
  return { seconds: times.sort((a, b) => a - b)[repeats >> 1], outputs };
}

async function cnnWeights() {
  const file = await (await fetch("cnn.safetensors")).arrayBuffer();
  const start = 8 + new DataView(file).getUint32(0, true);
  const header = Object.entries<any>(JSON.parse(new TextDecoder().decode(file.slice(8, start))));
  const tensors = header.filter(([, entry]) => entry.shape).map(([name, { shape, data_offsets: [from, to] }]) => {
    return [name, tf.variable(tf.tensor(new Float32Array(file.slice(start + from, start + to)), shape), name.includes("."))];
  });
  return Object.fromEntries(tensors);
}

function logits(weights: any, pixels: any) {
  let x = pixels.sub(weights.mean).div(weights.spread);
  for (const block of [1, 2, 3, 4]) {
    const [filter, bias] = [weights[`block${block}.filter`], weights[`block${block}.bias`]];
    x = tf.maxPool(tf.fused.conv2d({ x, filter, bias, strides: 1, pad: "same", activation: "relu" }), 2, 2, "valid");
  }
  return x.reshape([-1, 2048]).matMul(weights["dense.filter"].reshape([2048, -1])).add(weights["dense.bias"]);
}

export async function tensorflow(backend: string, threads: number, batch: number, isStep: boolean, repeats: number) {
  if (backend === "wasm") tf.wasm.setThreadsCount(threads);
  if (!(await tf.setBackend(backend))) throw new Error(`TensorFlow.js has no ${backend}`);
  const [weights, pixels] = [await cnnWeights(), tf.tensor(images(batch, 64), [batch, 64, 64, 3])];
  const forward = () => tf.tidy(() => logits(weights, pixels).softmax()).data();
  if (!isStep) return time(repeats, forward);
  const outputs = [...(await forward())];
  const [adam, truth] = [tf.train.adam(0.001), tf.oneHot(Array.from({ length: batch }, (_, number) => number % 3), 3)];
  const step = () => {
    adam.minimize(() => tf.losses.softmaxCrossEntropy(truth, logits(weights, pixels)));
    return weights["block1.bias"].data();
  };
  return { ...(await time(repeats, step)), outputs };
}

export async function onnxRuntime(name: string, threads: number, batch: number, side: number, repeats: number) {
  ort.env.wasm.numThreads = threads;
  const session = await ort.InferenceSession.create(`${name}.onnx`);
  const [last, area] = [images(batch, side), side * side];
  const first = last.map((_, index) => last[index - (index % (3 * area)) + 3 * (index % area) + (Math.floor(index / area) % 3)]);
  const input = new ort.Tensor("float32", first, [batch, 3, side, side]);
  return time(repeats, async () => (await session.run({ images: input }))[session.outputNames[0]].data);
}
