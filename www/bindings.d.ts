/** What wasm-bindgen's `no-modules` script declares. Only the workers have the methods. */
declare const wasm_bindgen: {
  (options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  edition(): number;
  receive(id: number, body: Uint8Array, blobs: Blob[], ports: readonly MessagePort[]): void;
};

/** What a worker has beyond the page's own globals. */
declare function importScripts(address: string): void;
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

/** The codec pack; `crate/codecs` describes each member. */
declare const emberlens_codecs: {
  (options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  Demuxer: { open(file: CodecBytes): CodecDemuxer | undefined };
  Decoder: { of(codec: string, width: number, height: number, record: Uint8Array): CodecDecoder | undefined };
};

interface CodecBytes {
  size: number;
  read(start: number, end: number): Uint8Array;
}

interface CodecDemuxer {
  codec: string;
  width: number;
  height: number;
  isCutShort: boolean;
  times(): Float64Array;
  roles(): Uint8Array;
  packet(file: CodecBytes, number: number): Uint8Array;
  avcName(): string | undefined;
}

interface CodecDecoder {
  push(packet: Uint8Array): boolean;
  finish(): void;
  take(): CodecPicture | undefined;
  free(): void;
}

interface CodecPicture {
  format: VideoPixelFormat;
  width: number;
  height: number;
  intoBytes(): Uint8Array;
  free(): void;
}
