// The files that version 1 saved, and what it predicted with them. `../fixtures/version-1/README.md` describes them.

import { readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import type { Fixture } from "./helpers";
import { download, pick, saved } from "./page";

export const released = (name: string): Fixture => ({
  name,
  mimeType: "application/octet-stream",
  buffer: readFileSync(new URL(`../fixtures/version-1/${name}`, import.meta.url)),
});

/** Opens a trained project, which is quicker than training one. */
export async function openReleased(page: Page, name: string): Promise<void> {
  await pick(page, "Open a project file", [released(`${name}.emberlens`)]);
  await expect(page.getByLabel("Project name")).toHaveValue(name);
  await saved(page);
}

/** The rows of a downloaded table, each with its cells under their headings. */
export async function records(page: Page, name: string): Promise<Record<string, string>[]> {
  const cells = (line: string): string[] => line.split(/,(?=(?:[^"]*"[^"]*")*[^"]*$)/);
  const [header, ...rows] = (await download(page, name)).buffer.toString().trim().split(/\r?\n/).map(cells);
  return rows.map((row) => Object.fromEntries(header.map((heading, column) => [heading, row[column]])));
}
