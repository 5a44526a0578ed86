/** A chart as the page shows it, redrawn as plain SVG that other programs can open. */

const MARGIN = 12;
/** Sharp enough to print across a page. */
const PNG_SCALE = 3;
const PAINT = ["fill", "fill-opacity", "opacity", "stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "stroke-linecap", "stroke-linejoin", "vector-effect", "font-size", "font-weight"];

function shape(name: string, attributes: Record<string, string | number>): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  Object.entries(attributes).forEach(([key, value]) => element.setAttribute(key, String(value)));
  return element;
}

export function dataAddress(blob: Blob): Promise<string> {
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  return new Promise((resolve, reject) => Object.assign(reader, { onload: () => resolve(reader.result as string), onerror: reject }));
}

/** Mixed colours are reported as `color(srgb …)`, which few programs read. */
function plain(colour: string): string {
  return colour.replace(/color\(srgb ([^)]*)\)/, (_, shares: string) => `rgb(${shares.split(" ").map((share) => Math.round(255 * Number(share))).join(",")})`);
}

const box = ({ x, y, width, height }: DOMRect): Record<string, number> => ({ x, y, width, height });

function painted(svg: SVGSVGElement): SVGElement {
  const copy = svg.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll("*");
  svg.querySelectorAll("*").forEach((element, place) => {
    const [style, twin] = [getComputedStyle(element), copies[place]!];
    PAINT.forEach((name) => twin.setAttribute(name, style.getPropertyValue(name).replaceAll("px", "")));
    twin.removeAttribute("style");
    if (style.fill === "rgba(0, 0, 0, 0)") twin.remove();
  });
  Object.entries(box(svg.getBoundingClientRect())).forEach(([key, value]) => copy.setAttribute(key, String(value)));
  return copy;
}

/** SVG does not wrap, so each line that the browser broke becomes a text of its own. */
function lines(text: Text): SVGElement[] {
  const [found, range, style] = [new Map<number, SVGElement>(), new Range(), getComputedStyle(text.parentElement!)];
  for (let place = 0; place < text.length; place++) {
    range.setStart(text, place);
    range.setEnd(text, place + 1);
    const { x, y, width, height } = range.getBoundingClientRect();
    if (!found.has(y) && (width === 0 || text.data[place] === " ")) continue;
    const line = found.get(y) ?? shape("text", { x, y: y + 0.8 * height, fill: style.color, "font-size": style.fontSize, "font-weight": style.fontWeight });
    found.set(y, line);
    line.append(text.data[place]!);
  }
  return [...found.values()];
}

async function traced(node: Node): Promise<SVGElement[]> {
  if (node instanceof Text) return lines(node);
  if (!(node instanceof Element) || node.matches(".menu, .playhead, .toolbar, input") || !node.checkVisibility()) return [];
  if (node instanceof SVGSVGElement) return [painted(node)];
  const [bounds, style] = [box(node.getBoundingClientRect()), getComputedStyle(node)];
  if (node instanceof HTMLImageElement) {
    return [shape("image", { ...bounds, preserveAspectRatio: "none", href: await dataAddress(await (await fetch(node.src)).blob()) })];
  }
  const filled = style.backgroundColor === "rgba(0, 0, 0, 0)" ? [] : [shape("rect", { ...bounds, rx: parseFloat(style.borderRadius) || 0, fill: plain(style.backgroundColor) })];
  return [...filled, ...(await Promise.all([...node.childNodes].map(traced))).flat()];
}

export async function drawing(chart: Element): Promise<Blob> {
  const { x, y } = chart.getBoundingClientRect();
  const bounds = { x: x - MARGIN, y: y - MARGIN, width: chart.clientWidth + 2 * MARGIN, height: chart.clientHeight + 2 * MARGIN };
  const style = getComputedStyle(chart);
  const svg = shape("svg", { viewBox: Object.values(bounds).join(" "), width: bounds.width, height: bounds.height, "font-family": style.fontFamily });
  svg.append(shape("rect", { ...bounds, fill: style.getPropertyValue("--surface") }), ...(await traced(chart)));
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

export async function picture(chart: Element): Promise<Blob> {
  const image = Object.assign(new Image(), { src: await dataAddress(await drawing(chart)) });
  await image.decode();
  const canvas = new OffscreenCanvas(PNG_SCALE * image.width, PNG_SCALE * image.height);
  canvas.getContext("2d")!.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
