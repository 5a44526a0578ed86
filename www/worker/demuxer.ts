/** Video in the containers that the codec pack reads: AVI, FLV and program streams. */

import { VideoSample } from "mediabunny";
import { loadPack, toSample } from "./pack";

const [KEY, LEADING] = [0, 1];
/** Packets that may wait in the browser's decoder. */
const QUEUE = 4;

export interface DemuxedVideo {
  index: CodecDemuxer;
  file: Blob;
  times: Float64Array;
  roles: Uint8Array;
}

const bytesOf = (file: Blob): CodecBytes => ({
  size: file.size,
  read: (start, end) => new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.slice(start, end))),
});

/** Indexing reads the whole file, and a long one is sampled in many requests. */
let last: { content: string; index: CodecDemuxer | undefined } | undefined;

export async function openDemuxed(file: Blob): Promise<DemuxedVideo | undefined> {
  await loadPack();
  const stretches = new Blob([0, 1, 2, 3].map((quarter) => file.slice((quarter * file.size) / 4).slice(0, 1 << 16)));
  const content = [file.size, ...new Uint32Array(await crypto.subtle.digest("SHA-256", await stretches.arrayBuffer()))].join();
  if (last?.content !== content) last = { content, index: emberlens_codecs.Demuxer.open(bytesOf(file)) };
  const { index } = last;
  return index && { index, file, times: index.times(), roles: index.roles() };
}

/** Takes packets, and gives each picture as a function that makes its sample or, asked for none, frees it. */
interface Engine {
  push(packet: Uint8Array, isKey: boolean): Promise<void>;
  finish(): Promise<void>;
  take(): ((isWanted: boolean) => VideoSample | undefined) | undefined;
  close(): void;
}

function packEngine({ codec, width, height }: CodecDemuxer): Engine | undefined {
  const decoder = emberlens_codecs.Decoder.of(codec, width, height, new Uint8Array());
  return (
    decoder && {
      push: (packet) => (decoder.push(packet) ? Promise.resolve() : Promise.reject(new Error("a packet could not be decoded"))),
      finish: () => Promise.resolve(decoder.finish()),
      take() {
        const picture = decoder.take();
        return picture && ((isWanted) => (isWanted ? toSample(picture, 0) : void picture.free()));
      },
      close: () => decoder.free(),
    }
  );
}

async function browserEngine(index: CodecDemuxer): Promise<Engine | undefined> {
  // A hardware decoder stalls once a few of its frames are held, and these wait for their turn.
  const config: VideoDecoderConfig = { codec: index.avcName() ?? "avc1.640028", hardwareAcceleration: "prefer-software" };
  if (!(await VideoDecoder.isConfigSupported(config)).supported) return undefined;
  const frames: VideoFrame[] = [];
  let [wake, timestamp] = [(): void => undefined, 0];
  const decoder = new VideoDecoder({ output: (frame) => frames.push(frame), error: () => wake() });
  decoder.ondequeue = (): void => wake();
  decoder.configure(config);
  return {
    async push(data, isKey) {
      decoder.decode(new EncodedVideoChunk({ type: isKey ? "key" : "delta", timestamp: (timestamp += 40_000), data }));
      while (decoder.state === "configured" && decoder.decodeQueueSize > QUEUE) await new Promise<void>((resolve) => (wake = resolve));
    },
    finish: () => decoder.flush(),
    take() {
      const frame = frames.shift();
      return frame && ((isWanted) => (isWanted ? new VideoSample(frame) : void frame.close()));
    },
    close() {
      frames.forEach((frame) => frame.close());
      if (decoder.state !== "closed") decoder.close();
    },
  };
}

const engineFor = async (index: CodecDemuxer): Promise<Engine | undefined> => (index.codec === "avc" ? browserEngine(index) : packEngine(index));

export async function canDecode({ index }: DemuxedVideo): Promise<boolean> {
  const engine = await engineFor(index);
  engine?.close();
  return engine !== undefined;
}

/** The frames with these rising numbers. The n-th picture that a decoder gives is the n-th frame from its start. */
export async function* demuxedSamples({ index, file, roles }: DemuxedVideo, wanted: number[]): AsyncGenerator<VideoSample> {
  const shownFirst = (key: number): number => (roles[key + 1] === LEADING ? shownFirst(key + 1) : key);
  const keyFor = (frame: number): number => {
    const key = roles.lastIndexOf(KEY, frame);
    return shownFirst(key) > frame ? roles.lastIndexOf(KEY, key - 1) : key;
  };
  for (let next = 0; next < wanted.length; ) {
    const [start, engine] = [keyFor(wanted[next]!), (await engineFor(index))!];
    let [packet, shown] = [start, shownFirst(start)];
    try {
      // It goes on for as long as no later key frame is a shorter way to the next frame that is wanted.
      while (next < wanted.length && keyFor(wanted[next]!) <= packet) {
        if (packet > roles.length) return;
        if (packet === roles.length) await engine.finish();
        else await engine.push(index.packet(bytesOf(file), packet), roles[packet] === KEY);
        packet = (packet === start ? shownFirst(start) : packet) + 1;
        for (let picture; (picture = engine.take()); shown++) {
          const sample = picture(shown === wanted[next]);
          for (; sample && shown === wanted[next]; next++) yield sample.clone();
          sample?.close();
        }
      }
    } finally {
      engine.close();
    }
  }
}
