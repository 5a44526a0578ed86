// What every screen must meet, for any reader.

import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

export async function expectAccessible(page: Page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect.soft(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`)), page.url()).toEqual([]);
}

/** Three English words in a row, outside the papers' titles. */
export async function expectChinese(page: Page) {
  const words = await page.evaluate(() => {
    const copy = document.body.cloneNode(true) as HTMLElement;
    copy.querySelectorAll("[lang^=en], noscript").forEach((english) => english.remove());
    const labels = [...copy.querySelectorAll("*")].flatMap((element) => ["aria-label", "title", "alt"].map((name) => element.getAttribute(name)));
    return [copy.textContent, ...labels].join("\n");
  });
  expect.soft(words.match(/[A-Za-z][a-z]+ [a-z]+ [a-z]+/g), page.url()).toBeNull();
}
