// Brushing the histograms of dashboard/histograms.py.
import { clamp, drag, el } from "./dom.js";
import { change, current, put } from "./state.js";

// The last number below a value.
function below(value) {
  const factor = 1 - Number.EPSILON / 2;
  return value > 0 ? value * factor : value < 0 ? value / factor : -Number.MIN_VALUE;
}

// The rows of the bins from one edge to another. A bin ends just short of its upper edge, and the outer ones are open.
export function binRange(edges, first, last) {
  return [first > 0 ? edges[first] : null, last < edges.length - 1 ? below(edges[last]) : null];
}

function commit({ column, edges }, first, last) {
  const everything = first === 0 && last === edges.length - 1;
  change([put(["ranges", column], everything ? null : binRange(edges, first, last))]);
}

function onPress(event) {
  const bars = event.target.closest("[data-brush]");
  if (!bars) return;
  const histogram = JSON.parse(bars.dataset.brush);
  const count = histogram.edges.length - 1;
  const box = bars.getBoundingClientRect();
  const binAt = ({ clientX }) => clamp(Math.floor(((clientX - box.left) / box.width) * count), 0, count - 1);
  const endsAt = (now) => [Math.min(binAt(event), binAt(now)), Math.max(binAt(event), binAt(now)) + 1];
  const draft = el("div", { class: "brush" });
  const show = (now) => {
    const [first, last] = endsAt(now);
    Object.assign(draft.style, { left: `${(first / count) * 100}%`, right: `${(1 - last / count) * 100}%` });
  };
  show(event);
  bars.append(draft);
  drag(event, show, (now) => {
    draft.remove();
    commit(histogram, ...endsAt(now));
  });
}

function onKey(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || !event.target.dataset?.brush) return;
  event.preventDefault();
  const histogram = JSON.parse(event.target.dataset.brush);
  const { column, edges } = histogram;
  const count = edges.length - 1;
  const edgeAt = (value) => clamp(Math.round(((value - edges[0]) / (edges[count] - edges[0])) * count), 0, count);
  const [low, high] = current().ranges?.[column] ?? [];
  const [first, last] = [edgeAt(low ?? -Infinity), edgeAt(high ?? Infinity)];
  if (event.shiftKey) commit(histogram, first, clamp(last + step, first + 1, count));
  else commit(histogram, clamp(first + step, 0, last - 1), last);
}

export function startBrushes() {
  addEventListener("pointerdown", onPress);
  document.addEventListener("keydown", onKey);
}
