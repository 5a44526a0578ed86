/** The codec pack, which the page hands over when a file first needs it, and its decoders. */

import { CustomVideoDecoder, type EncodedPacket, registerDecoder, VideoSample } from "mediabunny";

let loading: Promise<void> | undefined;
let receive: (pack: Pack) => void;

export interface Pack {
  script: Blob;
  module: WebAssembly.Module;
}

export const receivePack = (pack: Pack): void => receive(pack);

export function loadPack(): Promise<void> {
  return (loading ??= (async () => {
    const pack = await new Promise<Pack>((resolve) => {
      receive = resolve;
      postMessage({ wantsPack: true });
    });
    importScripts(URL.createObjectURL(pack.script));
    await emberlens_codecs({ module_or_path: pack.module });
  })());
}

/** Standard-definition video that does not say otherwise has the older colours. */
export function toSample(picture: CodecPicture, timestamp: number, stated?: VideoColorSpaceInit): VideoSample {
  const { format, width: codedWidth, height: codedHeight } = picture;
  const matrix = codedHeight < 720 ? "smpte170m" : "bt709";
  const yuv: VideoColorSpaceInit = { primaries: "bt709", transfer: "bt709", matrix: stated?.matrix ?? matrix, fullRange: stated?.fullRange ?? false };
  const colours = format.startsWith("I") ? { colorSpace: yuv } : {};
  return new VideoSample(new VideoFrame(picture.intoBytes(), { format, codedWidth, codedHeight, timestamp: 0, ...colours }), { timestamp });
}

/** For mediabunny's containers. Pictures leave in display order, so each takes the earliest time that is waiting. */
class HevcDecoder extends CustomVideoDecoder {
  private decoder?: CodecDecoder | undefined;
  private waiting: number[] = [];

  static override supports(codec: string): boolean {
    return codec === "hevc";
  }

  init(): void {}

  decode(packet: EncodedPacket): void {
    const record = this.config.description as Uint8Array | undefined;
    this.decoder ??= emberlens_codecs.Decoder.of("hevc", 0, 0, record ?? new Uint8Array())!;
    this.waiting = [...this.waiting, packet.timestamp].sort((earlier, later) => earlier - later);
    if (!this.decoder.push(packet.data)) throw new Error("a packet of H.265 could not be decoded");
    this.handOver();
  }

  flush(): void {
    this.decoder?.finish();
    this.handOver();
    this.close();
  }

  close(): void {
    this.decoder?.free();
    [this.decoder, this.waiting] = [undefined, []];
  }

  private handOver(): void {
    for (let picture; (picture = this.decoder?.take()); ) {
      this.onSample(toSample(picture, this.waiting.shift() ?? 0, this.config.colorSpace));
    }
  }
}

let isRegistered = false;

/** Only where the browser has no decoder of its own, which would be faster. */
export async function addHevcDecoder(): Promise<void> {
  await loadPack();
  if (!isRegistered) registerDecoder(HevcDecoder);
  isRegistered = true;
}
