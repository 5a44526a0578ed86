import { readFileSync } from "node:fs";
import type { Browser } from "@playwright/test";

/** Of every process of the browser, with shared pages counted once. Linux only. */
export async function megabytes(browser: Browser) {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  return processInfo.reduce((sum, { id }) => sum + Number(/Pss: +(\d+)/.exec(readFileSync(`/proc/${id}/smaps_rollup`, "utf8"))![1]) / 1024, 0);
}
