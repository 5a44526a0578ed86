// The real files that EMBERLENS_DATA points to. None of them is part of the project.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { JSHandle, Page } from "@playwright/test";

export const DATA = process.env.EMBERLENS_DATA;

export const dataFile = (...parts: string[]) => join(DATA ?? "", ...parts);

export const burnerClips = () =>
  readdirSync(dataFile("burner-video"))
    .filter((name) => name.endsWith(".mp4"))
    .sort()
    .map((name) => dataFile("burner-video", name));

export const burnerLabels = () => dataFile("burner-video", "labels.csv");

/** Files on disk as `File`s inside the page, as a file picker gives them. */
export async function picked(page: Page, paths: string[]): Promise<JSHandle<File[]>> {
  const input = await page.evaluateHandle(() =>
    document.body.appendChild(Object.assign(document.createElement("input"), { type: "file", multiple: true })),
  );
  await input.setInputFiles(paths);
  return input.evaluateHandle((input) => {
    input.remove();
    return [...input.files!];
  });
}
