// Rings round an example's points, laid over a map. They are elements, not traces, so that moving them redraws no WebGL.
import { clamp, el } from "./dom.js";

// Fits a node to a figure's plotting area, and gives what the figure says of itself.
export function overlay(node, { margin: { t, r, b, l }, meta }) {
  node.style.inset = `${t}px ${r}px ${b}px ${l}px`;
  return meta;
}

export const span = (plot, axis) => (axis === "x" ? plot.frame.slice(0, 2) : plot.frame.slice(2));

export function share(plot, axis, value) {
  const [low, high] = span(plot, axis);
  return (value - low) / (high - low);
}

// A point beyond the frame is left out, or with `pinned`, stands on its edge.
export function marksOn(plot, summaries, chosen, { pinned = false } = {}) {
  return (plot ? (summaries ?? []) : []).flatMap(({ system, values }) => {
    const places = ["x", "y"].map((axis) => (values[plot[axis]] == null ? NaN : share(plot, axis, values[plot[axis]])));
    const [left, bottom] = places.map((place) => clamp(place, 0, 1));
    if (Number.isNaN(left + bottom) || (!pinned && (left !== places[0] || bottom !== places[1]))) return [];
    return el("i", {
      class: system === chosen ? "ring" : "sibling",
      style: `left: ${left * 100}%; bottom: ${bottom * 100}%`,
    });
  });
}
