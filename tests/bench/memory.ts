import { readFileSync } from "node:fs";
import type { Browser } from "@playwright/test";

/** Of every process of the browser, with shared pages counted once. Linux only. */
export async function megabytes(browser: Browser) {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  return processInfo.reduce((sum, { id }) => sum + Number(/Pss: +(\d+)/.exec(readFileSync(`/proc/${id}/smaps_rollup`, "utf8"))![1]) / 1024, 0);
}

/** Watches until the function that it returns is called, which gives the peak. */
export function peakMegabytes(browser: Browser) {
  let peak = 0;
  // A process may end between being listed and being read.
  const watch = setInterval(() => megabytes(browser).then((used) => (peak = Math.max(peak, used)), () => {}), 1000);
  return () => {
    clearInterval(watch);
    return Math.round(peak);
  };
}
