// Small tables that the tests make themselves.

import { seeded, text } from "./helpers";

/** Dioxin falls as the furnace gets hotter. The rows are in no order. */
export function plantTable(name: string, rows: number, seed = 0) {
  const random = seeded(seed);
  const lines = Array.from({ length: rows }, () => {
    const heat = 850 + 150 * random();
    const dioxin = 0.2 * Math.exp((850 - heat) / 40) * (0.9 + 0.2 * random());
    return [heat.toFixed(1), (6 + 4 * random()).toFixed(2), random() < 0.5 ? "wood" : "<b>x</b>", dioxin.toFixed(4)].join(";").replaceAll(".", ",");
  });
  return text(name, ["Heat;=Oxygen;Fuel;Dioxin", "°C;%;;ng/m³", ...lines].join("\r\n"));
}
