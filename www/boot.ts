/** Starts the page, or says why it cannot start. */

import { assets, isSingleFile } from "./assets";
import { attention } from "./attention";
import { droppedFiles } from "./drops";
import { feeds } from "./feed";
import { drawing, picture } from "./snapshots/drawing";
import { standalone } from "./snapshots/standalone";
import { storage } from "./storage";

const METHODS = ["inspect", "train", "propose", "load", "distance", "time", "provide"] as const;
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

/** The page that holds the translations is what failed, so these say it in both languages. */
function explain(cause: unknown): void {
  const sentences =
    typeof WebAssembly === "undefined" || cause instanceof WebAssembly.CompileError
      ? [
          "Emberlens needs WebAssembly with SIMD, which this browser lacks or has switched off. Use a current Edge, Chrome or Firefox.",
          "Emberlens 需要支持 SIMD 的 WebAssembly，此浏览器不支持或已将其关闭。请使用新版 Edge、Chrome 或 Firefox。",
        ]
      : [
          "Emberlens could not load its own files. Reload the page, or ask for emberlens.html, the single file that runs from disk.",
          "Emberlens 无法加载自身的文件。请重新加载页面，或改用可从磁盘运行的单文件版 emberlens.html。",
        ];
  const message = Object.assign(document.createElement("p"), { role: "alert", innerText: sentences.join("\n") });
  const link = Object.assign(document.createElement("a"), { href: "emberlens.html", download: "", textContent: "Download the single file · 下载单文件版" });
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
  Object.assign(globalThis, { emberlensAssets: assets, emberlensAttention: attention, emberlensDrops: droppedFiles, emberlensFeeds: feeds, emberlensSnapshots: { drawing, picture, standalone }, emberlensStorage: storage, emberlens: Object.fromEntries(waiting) });
}
