/** Demuxes with mediabunny and decodes with WebCodecs, or else with the codec pack. Pixels are only ever changed in Rust. */

import {
  BlobSource,
  EncodedPacketSink,
  Input,
  type InputVideoTrack,
  MATROSKA,
  MP4,
  MPEG_TS,
  QTFF,
  type VideoSample,
  VideoSampleSink,
  WEBM,
} from "mediabunny";
import { addHevcDecoder } from "./pack";
import { canDecode, openDemuxed, type DemuxedVideo, demuxedSamples } from "./demuxer";

/** `times` is empty for a file that holds no frame. `codec` is set if the browser cannot decode it. */
export interface VideoIndex {
  times: number[];
  codec?: string;
  /** The frames end well before the length that the file declares. */
  isCutShort: boolean;
}

export interface Frame {
  rgba: Uint8Array;
  width: number;
  height: number;
  /** Clockwise degrees, and then a flip from left to right, give the picture as displayed. */
  rotation: number;
  flip: boolean;
  displayWidth: number;
  displayHeight: number;
}

/** A file that breaks off gives what came before the break, so a failure is no more than the end. */
async function readTrack(file: Blob, read: (track: InputVideoTrack) => Promise<void>, readDemuxed: (demuxed: DemuxedVideo) => Promise<void>): Promise<void> {
  const input = new Input({ source: new BlobSource(file), formats: [MP4, QTFF, MATROSKA, WEBM, MPEG_TS] });
  try {
    if (!(await input.getFormat().catch(() => undefined))) {
      const demuxed = await openDemuxed(file);
      return demuxed && (await readDemuxed(demuxed));
    }
    const track = await input.getPrimaryVideoTrack();
    if (track && (await track.getCodec()) === "hevc" && !(await track.canDecode())) await addHevcDecoder();
    if (track) await read(track);
  } catch (cause) {
    if (cause instanceof WebAssembly.RuntimeError) throw cause;
  } finally {
    input.dispose();
  }
}

export async function indexVideo(file: Blob): Promise<VideoIndex> {
  const index: VideoIndex = { times: [], isCutShort: false };
  const ofTrack = async (track: InputVideoTrack): Promise<void> => {
    if (!(await track.canDecode())) {
      index.codec = (await track.getCodec()) ?? String(await track.getInternalCodecId());
      return;
    }
    const packets = new EncodedPacketSink(track);
    const first = await packets.getFirstKeyPacket({ verifyKeyPackets: true });
    if (!first) return;
    // Frames before the first key frame cannot be decoded, and an edit list hides those before zero.
    const start = Math.max(first.timestamp, 0);
    let end = start;
    for await (const packet of packets.packets(first, undefined, { metadataOnly: true })) {
      if (packet.timestamp >= start) index.times.push(packet.timestamp);
      end = Math.max(end, packet.timestamp + packet.duration);
    }
    // The declared length may be the sound's, which often runs on a little.
    index.isCutShort = ((await track.getDurationFromMetadata()) ?? 0) > 1.01 * end + 1;
  };
  await readTrack(file, ofTrack, async (demuxed) => {
    if (await canDecode(demuxed)) Object.assign(index, { times: [...demuxed.times], isCutShort: demuxed.index.isCutShort });
    else if (demuxed.index.codec) index.codec = demuxed.index.codec;
  });
  index.times.sort((earlier, later) => earlier - later);
  return index;
}

export async function pixels(sample: VideoSample): Promise<Frame> {
  const rgba = new Uint8Array(sample.allocationSize({ format: "RGBA" }));
  await sample.copyTo(rgba, { format: "RGBA" });
  const { rotation, flip, displayWidth, displayHeight, visibleRect } = sample;
  return { rgba, width: visibleRect.width, height: visibleRect.height, rotation, flip, displayWidth, displayHeight };
}

/** Hands over the frame shown at each time, until one cannot be decoded. */
export function decodeFrames(file: Blob, times: Float64Array, take: (frame: Frame) => Promise<void>): Promise<void> {
  const handOver = async (samples: AsyncIterable<VideoSample | null>): Promise<void> => {
    for await (const sample of samples) {
      if (!sample) return;
      await take(await pixels(sample).finally(() => sample.close()));
    }
  };
  const numbers = (all: Float64Array): number[] => {
    let frame = 0;
    return Array.from(times, (time) => {
      while (all[frame + 1]! <= time + 1e-6) frame += 1;
      return frame;
    });
  };
  return readTrack(
    file,
    (track) => handOver(new VideoSampleSink(track).samplesAtTimestamps(times)),
    (demuxed) => handOver(demuxedSamples(demuxed, numbers(demuxed.times))),
  );
}

/** The frames that decode from `start` to the end. */
export async function countFrames(file: Blob, start: number): Promise<number> {
  let frames = 0;
  const count = async (samples: AsyncIterable<VideoSample>): Promise<void> => {
    for await (const sample of samples) {
      sample.close();
      frames += 1;
    }
  };
  await readTrack(
    file,
    (track) => count(new VideoSampleSink(track).samples(start)),
    (demuxed) => count(demuxedSamples(demuxed, [...demuxed.times.keys()])),
  );
  return frames;
}
