/** A part of the page as an HTML file that needs nothing else, and can neither run nor fetch anything. */

import { dataAddress } from "./drawing";

const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

async function styles(): Promise<string> {
  const link = document.querySelector<HTMLLinkElement>("link[rel=stylesheet]");
  return link ? (await fetch(link.href)).text() : document.querySelector("style")!.textContent;
}

export async function standalone(content: Element, title: string, hasPictures: boolean): Promise<Blob> {
  const page = document.implementation.createHTMLDocument(title);
  const element = (name: string, fields: object): HTMLElement => Object.assign(page.createElement(name), fields);
  Object.assign(page.documentElement, { lang: document.documentElement.lang, className: "paper" });
  page.head.prepend(
    element("meta", { httpEquiv: "Content-Type", content: "text/html; charset=utf-8" }),
    element("meta", { httpEquiv: "Content-Security-Policy", content: POLICY }),
    element("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
    element("style", { textContent: await styles() }),
  );
  page.body.append(page.importNode(content, true));
  // The views leave pictures out themselves, with their captions. This is the guarantee.
  if (!hasPictures) page.querySelectorAll("img, image").forEach((picture) => picture.remove());
  page.querySelectorAll("[tabindex]").forEach((focusable) => focusable.removeAttribute("tabindex"));
  await Promise.all([...page.images].map(async (image) => (image.src = await dataAddress(await (await fetch(image.src)).blob()))));
  return new Blob(["<!doctype html>\n", page.documentElement.outerHTML.replaceAll("<!---->", "")], { type: "text/html" });
}
