/**
 * The service worker. It serves one release whole, from files kept under their checksums.
 *
 * A new release installs beside it, and takes over only when no tab uses the old one.
 */

declare const self: ServiceWorkerGlobalScope;
/** Each file's checksum, and the files that are fetched only when first needed. The build fills them in. */
declare const RELEASE: { checksums: Record<string, string>; onDemand: string[] };

const CACHE = `emberlens ${self.registration.scope}`;
const { checksums, onDemand } = RELEASE;

const key = (name: string): string => new URL(`${name}?${encodeURIComponent(checksums[name]!)}`, self.registration.scope).href;

/** A file of another release, as on a half-updated host, fails its checksum and is never used. */
async function held(name: string): Promise<Response> {
  const cache = await caches.open(CACHE);
  const known = await cache.match(key(name));
  if (known) return known;
  const { headers, body } = await fetch(name, { cache: "no-cache", integrity: checksums[name]! });
  // Made anew, since a page may not come from a response that a host redirected.
  const response = new Response(body, { headers: { "content-type": headers.get("content-type") ?? "" } });
  // With full storage the file is still served.
  await cache.put(key(name), response.clone()).catch(() => undefined);
  return response;
}

async function install(): Promise<void> {
  for (const name of Object.keys(checksums).filter((name) => !onDemand.includes(name))) {
    await (await held(name)).body?.cancel();
    if (!(await caches.match(key(name), { cacheName: CACHE }))) throw new Error(`${name} could not be kept`);
  }
}

async function activate(): Promise<void> {
  const [cache, wanted] = [await caches.open(CACHE), Object.keys(checksums).map(key)];
  await Promise.all((await cache.keys()).filter(({ url }) => !wanted.includes(url)).map((request) => cache.delete(request)));
  await self.clients.claim();
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  const [address] = event.request.url.split(/[?#]/);
  const name = address!.slice(self.registration.scope.length) || "index.html";
  if (address!.startsWith(self.registration.scope) && name in checksums) event.respondWith(held(name));
});

export {};
