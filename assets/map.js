// Gestures on the scatter, and what is laid over it: the open example's marks and the handles of the quadrant lines.
import { byId, clamp, drag, el } from "./dom.js";
import { openExample } from "./example.js";
import { revealComparison } from "./frame.js";
import { marksOn, overlay, share, span } from "./marks.js";
import { quadrantBadge, scoreList } from "./scores.js";
import { ask, change, current, put } from "./state.js";
import { hideTip, showTip } from "./tooltip.js";

const MAX_CORNERS = 120; // of a lasso, which has to fit in the URL

let plot = null; // layout.meta of the figure on screen
let hoveredKey = null;
let preview = null;
const pointer = { x: 0, y: 0 };
const marks = el("div");
const handles = [handle("x"), handle("y")];

const short = (value) => Number(value.toPrecision(6));

export function startMap() {
  byId("scatter-overlay").append(marks, ...handles);
  byId("map").addEventListener("pointermove", ({ clientX, clientY }) =>
    Object.assign(pointer, { x: clientX, y: clientY }),
  );
  byId("map").addEventListener("pointerleave", () => hovered(null));
  openExample.onChange(drawMarks);
}

export function drawn({ layout }) {
  if (!layout.meta) return;
  plot = overlay(byId("scatter-overlay"), layout);
  for (const node of handles) placeHandle(node, plot.lines?.[plot[node.dataset.axis]]);
  drawMarks();
}

function drawMarks() {
  marks.replaceChildren(...marksOn(plot, openExample.data?.summaries, current().open?.[1]));
}

function handle(axis) {
  const node = el("div", {
    class: "handle",
    role: "slider",
    tabindex: 0,
    hidden: "",
    "data-axis": axis,
    "data-tip": "Drag to move this line",
  });
  const commit = (value) => change([put(["lines", plot[axis]], value)]);
  const within = (value) => Math.round(clamp(value, ...span(plot, axis)) * 100) / 100;
  const valueAt = ({ clientX, clientY }) => {
    const box = node.parentNode.getBoundingClientRect();
    const [low, high] = span(plot, axis);
    return within(
      low + (high - low) * (axis === "x" ? (clientX - box.left) / box.width : (box.bottom - clientY) / box.height),
    );
  };
  node.addEventListener("pointerdown", (event) => {
    node.focus();
    drag(
      event,
      (move) => placeHandle(node, valueAt(move)),
      () => commit(Number(node.ariaValueNow)),
    );
  });
  node.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 0.01, ArrowUp: 0.01, ArrowLeft: -0.01, ArrowDown: -0.01 }[event.key];
    if (!step) return;
    event.preventDefault();
    placeHandle(node, within(Number(node.ariaValueNow) + step));
    commit(Number(node.ariaValueNow));
  });
  return node;
}

function placeHandle(node, value) {
  const axis = node.dataset.axis;
  const at = share(plot, axis, value);
  node.hidden = !(at >= 0 && at <= 1);
  if (node.hidden) return;
  Object.assign(node, {
    ariaValueNow: value,
    ariaValueMin: 0,
    ariaValueMax: 1,
    ariaLabel: `Quadrant line on ${plot[axis]}`,
  });
  node.style[axis === "x" ? "left" : "bottom"] = `${at * 100}%`;
}

// A click comes after a hover, which has already asked.
function previewOf(key) {
  if (preview?.key !== key || preview.view !== current())
    preview = { key, view: current(), row: ask(`preview/${key}`) };
  return preview.row;
}

export async function hovered(event) {
  const key = event?.points[0]?.customdata ?? null;
  hoveredKey = key;
  if (key === null) return hideTip();
  const row = await previewOf(key);
  if (!row || key !== hoveredKey) return;
  showTip(
    { left: pointer.x + 20, top: pointer.y - 6, bottom: pointer.y + 6 },
    el(
      "div",
      { class: "line" },
      el("b", {}, row.system),
      quadrantBadge(row.quadrant),
      scoreList(row, Object.keys(row.values)),
    ),
    el("p", { class: "preview", dir: "auto" }, row.summary),
  );
}

export async function clicked(event) {
  const key = event?.points[0]?.customdata;
  const row = key != null && (await previewOf(key));
  if (!row) return;
  change([put(["open"], [row.row, row.system])]);
  revealComparison();
}

// The shape is sent, not the points in it: only a sample of them is drawn. A redraw reports an empty selection.
export function selected(event) {
  if (event?.lassoPoints?.x.length > 2) {
    const { x, y } = event.lassoPoints;
    const stride = Math.ceil(x.length / MAX_CORNERS);
    const points = x.map((_, i) => [short(x[i]), short(y[i])]).filter((_, i) => i % stride === 0);
    change([put(["polygon"], { x: plot.x, y: plot.y, points })]);
  } else if (event?.range) {
    const ends = (axis) => {
      const [low, high] = span(plot, axis);
      const digits = clamp(Math.ceil(Math.log10(500 / (high - low))), 0, 20); // about a pixel: the chip shows them all
      return event.range[axis].map((end) => Number(end.toFixed(digits))).sort((a, b) => a - b);
    };
    change(["x", "y"].map((axis) => put(["ranges", plot[axis]], ends(axis))));
  }
}

export function zoomed(event) {
  const ends = ["xaxis.range[0]", "xaxis.range[1]", "yaxis.range[0]", "yaxis.range[1]"].map((name) => event?.[name]);
  if (ends.some((end) => end != null))
    change([
      put(
        ["zoom"],
        ends.map((end, i) => short(end ?? plot.frame[i])),
      ),
    ]);
}
