// The site as a whole: where it runs from, and what it may reach.

import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import puppeteer from "puppeteer-core";
import { flameImages, inPage } from "./helpers";
import { pick } from "./page";
import { runEveryStudy } from "./studies";

test("under a sub-path, every study asks only for the site's own files", async ({ page, context, browser, baseURL }) => {
  const requests: string[] = [];
  context.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
  await page.goto("./");
  await runEveryStudy(page, browser);
  const fetched = requests.filter((request) => !/^GET (blob|data):/.test(request));
  expect(fetched).toContain(`GET ${baseURL}models/mobilenet.safetensors`);
  // With nothing after a file's name, and no body, a request can carry no data.
  const own = readdirSync(new URL("../../dist", import.meta.url), { recursive: true }).map((name) => `GET ${baseURL}${name}`);
  expect(fetched.filter((request) => ![...own, `GET ${baseURL}`].includes(request))).toEqual([]);
  expect(fetched.filter((request) => request.includes("inception"))).toEqual([]);
});

test("the browser forbids another origin to the page and to its workers", async ({ page, baseURL }) => {
  await page.goto("./");
  await page.evaluate((files) => emberlens.inspect(files[0]), await inPage(page, flameImages(1)));
  // The test's own server under another name, so that only the policy stands in the way.
  const elsewhere = baseURL!.replace("127.0.0.1", "localhost");
  const violation = (address: string) =>
    new Promise((resolve) => {
      addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
      fetch(address, { mode: "no-cors" }).then(() => resolve("reached"), () => {});
    });
  expect(await page.workers()[0].evaluate(violation, elsewhere)).toBe("connect-src");
  expect(await page.evaluate(violation, elsewhere)).toBe("connect-src");
});

test("opened from disk with no network, it runs every study and stores nothing", async ({ page, context, browser }) => {
  await context.setOffline(true);
  await page.goto(new URL("../../dist/index.html", import.meta.url).href, { waitUntil: "commit" });
  await page.waitForURL(/emberlens\.html/);
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  await runEveryStudy(page, browser);
  const video = { name: "a.mp4", mimeType: "", buffer: readFileSync(new URL("../fixtures/video/h265.mp4", import.meta.url)) };
  expect(await page.evaluate((files) => emberlens.inspect(files[0]), await inPage(page, [video]))).toMatchObject({ frames: 10 });
  expect(await page.evaluate(() => indexedDB.databases())).toEqual([]);
});

test("the single file takes Inception as a further file, and no other file in its place", async ({ page }) => {
  await page.goto(new URL("../../dist/emberlens.html", import.meta.url).href);
  const files = await inPage(page, flameImages(1));
  const distance = () => page.evaluate((files) => emberlens.distance(files, files, { features: "inception" }).catch((error: any) => error.code), files);
  expect(await distance()).toBe("missing-asset");
  await pick(page, "Add a downloaded part", flameImages(1).slice(0, 1));
  await expect(page.getByRole("alert")).toContainText("is not one of the add-on files");
  await pick(page, "Add a downloaded part", [`${import.meta.dirname}/../../dist/models/inception.safetensors`]);
  await expect(page.getByRole("alert")).toContainText("was added");
  expect((await distance()).fid).toBeCloseTo(0, 2);
});

test("Firefox runs every study", async ({ browser, baseURL }) => {
  test.skip(!process.env.FIREFOX, "there is no Firefox on this machine");
  // Playwright drives only its own build of Firefox.
  const other = await puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX });
  const page = await other.newPage();
  await page.goto(baseURL!);
  await page.waitForSelector(".examples");
  await runEveryStudy(page, browser).finally(() => other.close());
});

test("without WebAssembly the page says what is missing", async ({ page }) => {
  await page.addInitScript(() => delete (globalThis as any).WebAssembly);
  await page.goto("./");
  await expect(page.getByRole("alert")).toContainText("needs WebAssembly");
});

test("the speed test times the processor", async ({ page }) => {
  await page.goto("./");
  await page.getByRole("link", { name: "How fast is this computer?" }).click();
  await expect(page.getByRole("row", { name: "The processor, 1 core" })).toContainText(/\d ms/);
  await page.getByRole("link", { name: "Back" }).click();
  await expect(page.getByRole("heading", { name: "Your projects" })).toBeVisible();
  await expect.poll(() => page.workers()).toEqual([]);
});

test("a worker of another release asks for a reload, and is never misread", async ({ page }) => {
  await page.route("**/worker-cpu.js", async (route) => {
    await route.fulfill({ body: `${await (await route.fetch()).text()};wasm_bindgen.edition = () => 0;` });
  });
  await page.goto("./");
  const code = await page.evaluate(
    (files) => emberlens.train({ study: "flame-state" }, files).catch((error: any) => error.code),
    await inPage(page, flameImages(1)),
  );
  expect(code).toBe("out-of-date");
});
