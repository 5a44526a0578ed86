// A copy of dist/ on a host of its own, which can be switched off and updated.

import { type ChildProcess, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page, test } from "@playwright/test";
import { flameImages, inPage } from "./helpers";

test.use({ serviceWorkers: "allow" });

let [folder, address] = ["", ""];
let host: ChildProcess;

test.beforeEach(async ({ page, baseURL }) => {
  folder = test.info().outputPath("site");
  cpSync(join(import.meta.dirname, "../../dist"), folder, { recursive: true, filter: (path) => !path.includes("inception") });
  const url = new URL(baseURL!);
  url.port = String(Number(url.port) + 1000);
  address = url.href;
  host = spawn(process.execPath, [join(import.meta.dirname, "../serve.js"), url.port, folder]);
  await expect(() => fetch(address)).toPass();
  await page.goto(address);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
});

test.afterEach(() => {
  host.kill();
  rmSync(folder, { recursive: true });
});

const accuracy = async (page: Page) =>
  page.evaluate(
    async (files) => (await emberlens.train({ study: "flame-state", steps: 2, folds: 1 }, files)).report.test.accuracy,
    await inPage(page, flameImages(10)),
  );

test("after one visit it can be installed, and trains with its host gone", async ({ page, context }) => {
  const session = await context.newCDPSession(page);
  const { installabilityErrors } = await session.send("Page.getInstallabilityErrors");
  // A test's browser is always incognito.
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
  await page.close();
  host.kill();
  await once(host, "exit");
  const later = await context.newPage();
  await later.goto(address);
  expect(await accuracy(later)).toBeGreaterThan(0.8);
});

test("an update waits for the last tab to close, and a half-uploaded one is never used", async ({ page, context }) => {
  const checksum = (text: string) => createHash("sha256").update(text).digest("base64");
  const [styles, worker] = ["main.css", "offline.js"].map((name) => readFileSync(join(folder, name), "utf8"));
  const isNew = (page: Page) => page.evaluate(async () => (await (await fetch("main.css")).text()).endsWith("/* new */"));
  const update = () =>
    page.evaluate(async () => {
      const { installing, waiting } = await (await navigator.serviceWorker.ready).update();
      if (installing) await new Promise((onstatechange) => Object.assign(installing, { onstatechange }));
      return (installing ?? waiting)!.state;
    });
  writeFileSync(join(folder, "offline.js"), worker.replace(checksum(styles), checksum(`${styles}/* new */`)));
  expect(await update()).toBe("redundant");

  writeFileSync(join(folder, "main.css"), `${styles}/* new */`);
  const [score, state] = await Promise.all([accuracy(page), update()]);
  expect([score > 0.8, state]).toEqual([true, "installed"]);
  await page.reload();
  expect(await isNew(page)).toBe(false);

  await page.close();
  await expect(async () => {
    const later = await context.newPage();
    await later.goto(address);
    expect(await isNew(later).finally(() => later.close())).toBe(true);
  }).toPass();
});
