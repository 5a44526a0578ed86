/** A worker's entry. It follows wasm-bindgen's script in one Blob; its first message brings the compiled module. */

import * as live from "./live";
import { type Pack, receivePack } from "./pack";
import * as video from "./video";

interface Envelope {
  id: number;
  body: Uint8Array;
  blobs: Blob[];
}

/** The page answers by terminating this worker and resuming from checkpoints. */
function die(cause: unknown): void {
  postMessage({ fatal: String(cause) });
}

function reply(id: number, body: Uint8Array<ArrayBuffer>, blobs: Blob[]): void {
  postMessage({ id, body, blobs }, { transfer: [body.buffer] });
}

/** Lets messages in. Timers are throttled in a hidden tab, and a microtask would starve them. */
function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = (event): void => {
      port1.close();
      resolve(event);
    };
    port2.postMessage(null);
  });
}

/** burn keeps the device to itself, and after a loss or a rejected command it would go on with wrong numbers. */
function dieWithDevice(): void {
  // eslint-disable-next-line @typescript-eslint/unbound-method -- it is called on its adapter below
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (this: GPUAdapter, descriptor): Promise<GPUDevice> {
    const device = await requestDevice.call(this, descriptor);
    void device.lost.then((loss) => die(loss.message));
    device.addEventListener("uncapturederror", (event) => die(event.error.message));
    return device;
  };
}

Object.assign(globalThis, { emberlensGlue: { ...video, ...live, die, reply, nextTask } });
if ("GPUAdapter" in globalThis) dieWithDevice();

onmessage = ({ data: { module, edition } }: MessageEvent<{ module: WebAssembly.Module; edition: number }>): void => {
  const ready = wasm_bindgen({ module_or_path: module }).then(() => {
    if (wasm_bindgen.edition() !== edition) die("out of date");
  });
  onmessage = ({ data, ports }: MessageEvent<Envelope | { pack: Pack }>): void => {
    if ("pack" in data) return receivePack(data.pack);
    ready.then(() => wasm_bindgen.receive(data.id, data.body, data.blobs, ports)).catch(die);
  };
};
