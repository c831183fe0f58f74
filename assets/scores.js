// How a score and a quadrant are written, wherever the scripts show one.
import { el } from "./dom.js";
import { setup } from "./state.js";

export const titleOf = (column) => column.replace(/^input:/, "");

// To two decimals, for a score that a line at any hundredth may judge: it is never rounded up to one.
export function roundedDown(value) {
  const rounded = Number(value.toFixed(2));
  return (rounded > value ? rounded - 0.01 : rounded).toFixed(2);
}

export function scoreList({ written }, columns) {
  const known = columns.filter((column) => written[column]);
  return known.map((column) =>
    el(
      "span",
      { class: "score", "data-tip": setup.meanings[column] },
      `${titleOf(column)} `,
      el("b", {}, written[column]),
    ),
  );
}

export function quadrantBadge(quadrant) {
  return (
    quadrant &&
    el(
      "span",
      { class: `badge ${quadrant}`, "data-tip": setup.meanings[quadrant] },
      el("i", { class: `glyph ${quadrant}` }),
      quadrant,
    )
  );
}
