// How a score and a quadrant are written, wherever the scripts show one.
import { el } from "./dom.js";
import { facts } from "./state.js";

export const titleOf = (column) => column.replace(/^input:/, "");

// To two decimals, for a score that a line at any hundredth may judge: it is never rounded up to one.
export function roundedDown(value) {
  const rounded = Number(value.toFixed(2));
  return (rounded > value ? rounded - 0.01 : rounded).toFixed(2);
}

function formatted(column, value, lines) {
  if (lines.some((line) => value < line && line <= Number(value.toFixed(2)))) return roundedDown(value);
  const digits = facts.counts.includes(column) || Math.abs(value) >= 100 ? 0 : 2;
  return value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

export function scoreList({ values, lines }, columns) {
  const known = columns.filter((column) => values[column] != null);
  return known.map((column) =>
    el("span", { class: "score", "data-tip": facts.meanings[column] }, `${titleOf(column)} `, el("b", {}, formatted(column, values[column], lines))),
  );
}

export function quadrantBadge(quadrant) {
  return quadrant && el("span", { class: `badge ${quadrant}`, "data-tip": facts.meanings[quadrant] }, el("i", { class: `glyph ${quadrant}` }), quadrant);
}
