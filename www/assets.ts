/** The one asset loader. The site fetches its files; the single file carries them as gzipped base64. */

import weights from "../models/manifest.json";
import { hexadecimal } from "./sealing";

export interface Assets {
  /** Takes a part that the single file leaves out. False if the file is no such part. */
  provide(file: Blob): Promise<boolean>;
  blob(name: string): Promise<Blob>;
  module(name: string): Promise<WebAssembly.Module>;
  /** Of the bytes that `module` compiled. It is empty at an insecure address, where nothing is stored. */
  checksum(name: string): Promise<string>;
}

function embedded(name: string): string | undefined {
  return document.querySelector(`script[data-asset="${name}"]`)?.textContent;
}

const provided = new Map<string, Blob>();
const MAX_PROVIDED_BYTES = 256 << 20;

const checksumOf = async (bytes: ArrayBuffer): Promise<string> => hexadecimal(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));

async function provide(file: Blob): Promise<boolean> {
  if (file.size > MAX_PROVIDED_BYTES) return false;
  const digest = await checksumOf(await file.arrayBuffer());
  const part = weights.find(({ sha256 }) => sha256 === digest);
  if (part) provided.set(`models/${part.file}`, file);
  return part !== undefined;
}

async function load(name: string): Promise<Blob> {
  if (provided.has(name)) return provided.get(name)!;
  const packed = embedded(name);
  // Asking the host whether a file has changed keeps the cache from mixing two releases.
  const response = await fetch(packed === undefined ? name : `data:;base64,${packed}`, { cache: "no-cache" });
  if (!response.ok || !response.body) throw new Error(`${name}: ${response.statusText}`);
  if (packed === undefined) return response.blob();
  return new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).blob();
}

/** Keeps what loaded, and forgets a failure so that it can be tried again. */
function memoised<T>(make: (name: string) => Promise<T>): (name: string) => Promise<T> {
  const known = new Map<string, Promise<T>>();
  return (name) => {
    const loading = known.get(name) ?? make(name);
    known.set(name, loading);
    loading.catch(() => known.delete(name));
    return loading;
  };
}

const compiled = memoised(async (name): Promise<[WebAssembly.Module, string]> => {
  const bytes = await (await load(name)).arrayBuffer();
  return Promise.all([WebAssembly.compile(bytes), isSecureContext ? checksumOf(bytes) : ""]);
});

export const assets: Assets = {
  provide,
  blob: memoised(load),
  module: async (name) => (await compiled(name))[0],
  checksum: async (name) => (await compiled(name))[1],
};

export const isSingleFile = (): boolean => embedded("worker.js") !== undefined;
