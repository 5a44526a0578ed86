// The site as a whole: where it runs from, and what it may reach.

import { expect, type Page, test } from "@playwright/test";
import { flameImages, inPage } from "./helpers";

async function trainsOnTwoWorkers(page: Page) {
  const report = await page.evaluate(
    async (files) => (await emberlens.train({ study: "flame-state", steps: 2, folds: 1 }, files, { workers: 2 })).report,
    await inPage(page, flameImages(10)),
  );
  expect(report.test.accuracy).toBeGreaterThan(0.8);
}

test("under a sub-path, a whole run asks only for the site's own files", async ({ page, context, baseURL }) => {
  const requests: string[] = [];
  context.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
  await page.goto("./");
  await trainsOnTwoWorkers(page);
  const fetched = requests.filter((request) => !/^GET (blob|data):/.test(request));
  expect(fetched).toContain(`GET ${baseURL}models/mobilenet.safetensors`);
  expect(fetched.filter((request) => !request.startsWith(`GET ${baseURL}`) || request.includes("?"))).toEqual([]);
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

test("opened from disk with no network, it trains and stores nothing", async ({ page, context }) => {
  await context.setOffline(true);
  await page.goto(new URL("../../dist/index.html", import.meta.url).href, { waitUntil: "commit" });
  await page.waitForURL(/emberlens\.html/);
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  await trainsOnTwoWorkers(page);
  expect(await page.evaluate(() => indexedDB.databases())).toEqual([]);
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
