/** The worker's end of a live feed, whose other end is `../feed.ts`. */

import { BufferTarget, Output, VideoSample, VideoSampleSource, WebMOutputFormat } from "mediabunny";
import type { Arrival } from "../feed";
import { type Frame, pixels } from "./video";

/** A hidden page's timers are throttled and a worker's are not, so asking again is also what makes the page look. */
const POLL_MILLISECONDS = 20;
const TIMEOUT_MILLISECONDS = 400;
const CLIP_BITRATE = 4_000_000;

let received = 0;

/** The next frame, or nothing if none comes for a while. The page answers each number once, however often it is asked. */
export async function nextFrame(feed: MessagePort): Promise<{ arrived: number; frame: Frame } | undefined> {
  const arrival = await new Promise<Arrival | undefined>((resolve) => {
    const ask = (): void => feed.postMessage(received + 1);
    const asking = setInterval(ask, POLL_MILLISECONDS);
    const settle = (arrival?: Arrival): void => {
      clearInterval(asking);
      clearTimeout(patience);
      resolve(arrival);
    };
    const patience = setTimeout(settle, TIMEOUT_MILLISECONDS);
    feed.onmessage = ({ data }: MessageEvent<Arrival>): void => settle(data);
    ask();
  });
  if (!arrival) return undefined;
  received += 1;
  const sample = new VideoSample(arrival.frame);
  return pixels(sample)
    .then((frame) => ({ arrived: arrival.arrived, frame }))
    .catch(() => undefined)
    .finally(() => sample.close());
}

/** RGB pictures as WebM, or nothing if the browser cannot encode it. */
export async function encodeClip(pictures: Uint8Array[], times: Float64Array, codedWidth: number, codedHeight: number): Promise<Blob | undefined> {
  const output = new Output({ format: new WebMOutputFormat(), target: new BufferTarget() });
  const source = new VideoSampleSource({ codec: "vp8", bitrate: CLIP_BITRATE });
  const rgbx = new Uint8Array(4 * codedWidth * codedHeight);
  output.addVideoTrack(source);
  try {
    await output.start();
    for (const [number, rgb] of pictures.entries()) {
      for (let byte = 0; byte < rgb.length; byte++) rgbx[byte + Math.floor(byte / 3)] = rgb[byte]!;
      const sample = new VideoSample(rgbx, { format: "RGBX", codedWidth, codedHeight, timestamp: times[number]! - times[0]! });
      await source.add(sample).finally(() => sample.close());
    }
    await output.finalize();
    return new Blob([output.target.buffer!]);
  } catch {
    return undefined;
  }
}
