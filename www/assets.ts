/** The one asset loader. The site fetches its files; the single file carries them as gzipped base64. */

export interface Assets {
  blob(name: string): Promise<Blob>;
  module(name: string): Promise<WebAssembly.Module>;
}

function embedded(name: string): string | undefined {
  return document.querySelector(`script[data-asset="${name}"]`)?.textContent;
}

async function load(name: string): Promise<Blob> {
  const packed = embedded(name);
  // Asking the host whether a file has changed keeps the cache from mixing two releases.
  const response = await fetch(packed === undefined ? name : `data:;base64,${packed}`, { cache: "no-cache" });
  if (!response.ok || !response.body) throw new Error(`${name}: ${response.statusText}`);
  if (packed === undefined) return response.blob();
  return new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).blob();
}

/** Keeps what loaded, and forgets a failure so that it can be tried again. */
function remembered<T>(make: (name: string) => Promise<T>): (name: string) => Promise<T> {
  const known = new Map<string, Promise<T>>();
  return (name) => {
    const loading = known.get(name) ?? make(name);
    known.set(name, loading);
    loading.catch(() => known.delete(name));
    return loading;
  };
}

export const assets: Assets = {
  blob: remembered(load),
  module: remembered(async (name) => WebAssembly.compile(await (await load(name)).arrayBuffer())),
};

export const isSingleFile = (): boolean => embedded("worker.js") !== undefined;
