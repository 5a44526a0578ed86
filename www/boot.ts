/** Starts the page, or says why it cannot start. */

import { assets, isSingleFile } from "./assets";
import { droppedFiles } from "./drops";
import { storage } from "./storage";

const METHODS = ["inspect", "train", "load", "distance", "time", "provide"] as const;
type Interface = Record<(typeof METHODS)[number], (...values: unknown[]) => Promise<unknown>>;

declare const emberlens: Interface;

async function runScript(source: Blob): Promise<void> {
  const script = document.createElement("script");
  script.src = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  await new Promise((resolve, reject) => {
    script.onload = resolve;
    script.onerror = reject;
    document.head.append(script);
  });
  URL.revokeObjectURL(script.src);
}

async function start(): Promise<void> {
  const [bindings, module] = await Promise.all([assets.blob("emberlens-app.js"), assets.module("emberlens-app_bg.wasm")]);
  await runScript(bindings);
  await wasm_bindgen({ module_or_path: module });
}

/** A development build has no service worker, and an insecure address may have none. The page works without it. */
function workOffline(): void {
  if (!isSingleFile() && "serviceWorker" in navigator) navigator.serviceWorker.register("offline.js").catch(() => undefined);
}

function explain(cause: unknown): void {
  const message = document.createElement("p");
  message.setAttribute("role", "alert");
  message.textContent =
    typeof WebAssembly === "undefined" || cause instanceof WebAssembly.CompileError
      ? "Emberlens needs WebAssembly with SIMD, which this browser lacks or has switched off. Use a current Edge, Chrome or Firefox."
      : "Emberlens could not load its own files. Reload the page, or ask for emberlens.html, the single file that runs from disk.";
  const link = Object.assign(document.createElement("a"), { href: "emberlens.html", download: "", textContent: "Download the single file" });
  document.getElementById("app")?.replaceChildren(message, isSingleFile() ? "" : link);
}

if (location.protocol === "file:" && !isSingleFile()) {
  // A page on disk may not fetch its neighbours.
  location.replace("emberlens.html");
} else {
  const started = start();
  started.then(workOffline, explain);
  // Scripts may call at once: these wait for the page to put the real interface in their place.
  const waiting = METHODS.map((name): [string, unknown] => [
    name,
    (...values: unknown[]): Promise<unknown> => started.then(() => emberlens[name](...values)),
  ]);
  Object.assign(globalThis, { emberlensAssets: assets, emberlensDrops: droppedFiles, emberlensStorage: storage, emberlens: Object.fromEntries(waiting) });
}
