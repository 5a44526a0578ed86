// Reading a 100 MB CSV, beside Papa Parse with typing in the same Chromium.

import { readFileSync } from "node:fs";
import { type Browser, expect } from "@playwright/test";
import { test } from "../browser/page";

const BYTES = 100e6;
const TAGS = 49;
const REPEATS = 3;

interface Reading {
  seconds: number;
  rows: number;
  means: number[];
}

/** Of the processes that run the page and its workers, in millions of bytes. Linux only. */
async function memoryGauge(browser: Browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const kilobytes = (id: number) => Number(/Pss: +(\d+)/.exec(readFileSync(`/proc/${id}/smaps_rollup`, "utf8"))![1]);
  const renderers = processInfo.filter(({ type }) => type === "renderer");
  return () => renderers.reduce((sum, { id }) => sum + (1024 * kilobytes(id)) / 1e6, 0);
}

/** A seeded log: a time, and tags of several sizes with one to three decimals. */
function makeFile([bytes, tags]: number[]) {
  let state = 1;
  const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const each = (cell: (tag: number) => string) => Array.from({ length: tags }, (_, tag) => cell(tag)).join();
  const parts = [new Blob([`Time,${each((tag) => `Tag ${tag + 1}`)}\n`])];
  for (let [size, row] = [0, 0]; size < bytes; size += parts.at(-1)!.size) {
    const line = () => {
      const time = new Date(Date.UTC(2021, 0, 1, 0, row++)).toISOString().slice(0, 19).replace("T", " ");
      return `${time},${each((tag) => ((1 + random()) * 10 ** (tag % 4)).toFixed(1 + (tag % 3)))}\n`;
    };
    parts.push(new Blob([Array.from({ length: 1000 }, line).join("")]));
  }
  const log = new File(parts, "log.csv");
  Object.assign(globalThis, { log });
  return log.size;
}

async function ours(): Promise<Reading> {
  const start = performance.now();
  const { rows, columns } = await emberlens.inspect((globalThis as any).log);
  return { seconds: (performance.now() - start) / 1000, rows, means: columns.slice(1).map((column: any) => column.mean) };
}

/** Rows as arrays, which is Papa Parse's quickest typed form. The means are not timed. */
async function papa(): Promise<Reading> {
  const { Papa, log } = globalThis as any;
  const start = performance.now();
  const { data } = await new Promise<any>((complete, error) => Papa.parse(log, { dynamicTyping: true, skipEmptyLines: true, complete, error }));
  const seconds = (performance.now() - start) / 1000;
  const [header, rows] = [data[0] as string[], data.slice(1) as number[][]];
  return { seconds, rows: rows.length, means: header.slice(1).map((_, tag) => rows.reduce((sum, row) => sum + row[tag + 1], 0) / rows.length) };
}

test("reading 100 MB", async ({ page, browser }) => {
  const size = (await page.evaluate(makeFile, [BYTES, TAGS])) / 1e6;
  // A small table first, so that starting the worker is neither timed nor weighed.
  await page.evaluate(() => emberlens.inspect(new File(["a,b\n1,2\n"], "small.csv")));
  await page.requestGC();
  const median = async (read: () => Promise<Reading>) => {
    const readings = [];
    while (readings.length < REPEATS) readings.push(await page.evaluate(read));
    return readings.sort((a, b) => a.seconds - b.seconds)[REPEATS >> 1];
  };

  // Memory is watched in a run of its own, since watching takes a core.
  const used = await memoryGauge(browser);
  const samples = [used()];
  const watch = setInterval(() => samples.push(used()), 20);
  await page.evaluate(ours).finally(() => clearInterval(watch));
  const memory = Math.max(...samples, used()) - samples[0];
  const own = await median(ours);

  // The page's security policy forbids a script tag.
  await page.evaluate(readFileSync(new URL("node_modules/papaparse/papaparse.min.js", import.meta.url), "utf8"));
  const peer = await median(papa);
  expect([own.rows, own.means.length]).toEqual([peer.rows, TAGS]);
  own.means.forEach((mean, tag) => expect(mean / peer.means[tag]).toBeCloseTo(1, 9));
  console.log(
    `${size.toFixed(0)} MB, ${own.rows} rows: Emberlens ${own.seconds.toFixed(2)} s; Papa Parse ${peer.seconds.toFixed(2)} s ` +
      `(${(peer.seconds / own.seconds).toFixed(2)}×); memory ${memory.toFixed(0)} MB (${(memory / size).toFixed(2)}× the file)`,
  );
});
