// Proposed labels and heat maps on the burner videos.

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { expect, type Locator } from "@playwright/test";
import { seeded } from "../browser/helpers";
import { button, cells, goTo, pick, settled, SLOW, test, train } from "../browser/page";
import { burnerClips, burnerLabels, DATA, picked } from "../browser/real-data";

const FOLDS = 5;
const INTERVAL = 0.5;
/** No GAN and a short CNN, so that twenty runs take minutes. */
const RECIPE = { study: "flame-state", augment: "none", folds: 1, steps: 60, interval: INTERVAL };

interface Frame {
  file: string;
  time: number;
  label: string;
}

test.skip(!DATA, "EMBERLENS_DATA does not point to the real data");

const table = (frames: Frame[]): string =>
  ["file,label,start,end", ...frames.map(({ file, label, time }) => `${file},${label},${Math.max(0, time - 0.1)},${time + 0.1}`)].join("\n");

function fifth<T>(items: T[], seed: number): T[] {
  const random = seeded(seed);
  const shuffled = items.map((item) => ({ item, key: random() })).sort((first, second) => first.key - second.key);
  return shuffled.slice(0, Math.floor(items.length / 5)).map(({ item }) => item);
}

// Five folds by clip. A held-out clip is shown neither to the proposals nor to training, and is scored by its true label.
test("a fifth of the labels", async ({ page }) => {
  test.setTimeout(90 * 60_000);
  const truth = Object.fromEntries(readFileSync(burnerLabels(), "utf8").trim().split(/\r?\n/).map((line) => line.split(",")));
  const tallies = new Map<string, [number, number]>();
  const tally = (name: string, frames: Frame[]) => {
    const [right, all] = tallies.get(name) ?? [0, 0];
    tallies.set(name, [right + frames.filter(({ file, label }) => truth[file] === label).length, all + frames.length]);
  };
  for (let fold = 0; fold < FOLDS; fold++) {
    const clips = (isHeldOut: boolean) => burnerClips().filter((_, clip) => ((clip + 1) % FOLDS === fold) === isHeldOut);
    const [training, heldOut] = [await picked(page, clips(false)), await picked(page, clips(true))];
    const propose = (labels: string): Promise<Frame[]> =>
      page.evaluate(({ training, labels, interval }) => emberlens.propose([...training, new File([labels], "labels.csv")], { interval }), { training, labels, interval: INTERVAL });
    const train = (labels: string) =>
      page.evaluateHandle(({ training, labels, recipe }) => emberlens.train(recipe, [...training, new File([labels], "labels.csv")], { backend: "cpu" }), { training, labels, recipe: RECIPE });
    const predict = (model: any, files: any): Promise<Frame[]> => page.evaluate(({ model, files }) => model.predict(files), { model, files });

    const full = await train(readFileSync(burnerLabels(), "utf8"));
    tally("every label", await predict(full, heldOut));
    // Predicting lists the sampled frames.
    const frames = (await predict(full, training)).map(({ file, time }) => ({ file, time, label: truth[file] }));
    const wholeClips = fifth(clips(false).map((path) => basename(path)), fold);
    // As the page asks: half of the fifth at random, then the least certain proposals in five rounds.
    const reviewed = fifth(frames, fold).slice(0, frames.length / 10);
    for (let round = 0; round < 5; round++) {
      const doubted = (await propose(table(reviewed))).slice(0, frames.length / 50);
      reviewed.push(...doubted.map((frame) => ({ ...frame, label: truth[frame.file] })));
    }
    const given = { "least certain first": reviewed, "random frames": fifth(frames, fold), "whole clips": frames.filter(({ file }) => wholeClips.includes(file)) };
    tally("random frames alone", await predict(await train(table(given["random frames"])), heldOut));
    for (const [name, labelled] of Object.entries(given)) {
      const proposals = await propose(table(labelled));
      tally(`${name}: the proposals`, proposals);
      tally(`${name}: their least certain tenth`, proposals.slice(0, proposals.length / 10));
      tally(`${name} with proposals`, await predict(await train(table([...labelled, ...proposals])), heldOut));
    }
    console.log(`after fold ${fold + 1}:`);
    for (const [name, [right, all]] of tallies) console.log(`  ${name}: ${((100 * right) / all).toFixed(1)}% of ${all} frames right`);
  }
});

test("waiting", async ({ page }) => {
  const timed = async (what: string, start: () => Promise<void>, sign: Locator): Promise<void> => {
    const began = Date.now();
    await start();
    await page.waitForFunction(() => document.querySelector(".looked, .proposed"));
    console.log(`${what}: ${Date.now() - began} ms`);
    await expect(sign).toBeVisible();
  };
  await pick(page, "Choose files", [...burnerClips(), burnerLabels()]);
  await expect(page.locator(".summary")).toContainText("from 53 files", SLOW);
  await settled(page, "from 53 files");
  await train(page, { "CNN steps": RECIPE.steps, Augmentation: "Real frames only", Folds: 1 });
  await goTo(page, "Results");
  const map = page.getByRole("img", { name: "Where the model looked" });
  await timed("first heat map", () => page.getByLabel("Show where the model looked").check(), map);
  for (let more = 0; more < 3; more++) await timed("next heat map", () => button(page, "Next").click(), map);
  await goTo(page, "Label");
  await cells(page).first().click();
  for (const key of ["Shift+PageDown", "0"]) await page.keyboard.press(key);
  await timed("proposing", () => button(page, "Propose labels").click(), button(page, "Accept all"));
});
