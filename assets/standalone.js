// Brings to life the pages of dashboard/standalone.py, which have no server.
import { el } from "./dom.js";
import { startDownloads } from "./downloads.js";
import { LAYERS } from "./layers.js";
import { makePanes, replacePanes } from "./panes.js";
import { settings } from "./settings.js";
import { setup } from "./state.js";
import "./theme.js";
import { startTooltips } from "./tooltip.js";

Object.assign(setup, JSON.parse(document.querySelector("main").dataset.setup));
startTooltips();
startDownloads();

function showExample(node) {
  const example = JSON.parse(node.dataset.example);
  const legend = Object.entries(LAYERS)
    .filter(([name]) => !["credit", "attended"].includes(name))
    .filter(([name]) => name !== "missed" || example.summaries.some(({ key_sentences }) => key_sentences))
    .map(([name, [label, tip]]) => el("span", { class: "layer", "data-tip": tip }, el("span", { class: name }, label)));
  let shown = { node: el("div") };
  const choose = (system) => (shown = replacePanes(shown, makePanes(example, system, settings(), choose)));
  node.append(
    el("div", { class: "top" }, el("h3", {}, el("bdi", {}, example.id)), el("div", { class: "layers" }, legend)),
    shown.node,
  );
  choose(node.dataset.system);
}

// A folded example is drawn when it is opened: until then, its text has no size to scroll by.
for (const node of document.querySelectorAll("[data-example]")) {
  const fold = node.closest("details:not([open])");
  if (fold) fold.addEventListener("toggle", () => showExample(node), { once: true });
  else showExample(node);
}

// One at a time, from the top, so that the page can be read while the rest are drawn.
for (const node of document.querySelectorAll("[data-figure]")) {
  await window.Plotly.newPlot(node, JSON.parse(node.dataset.figure));
  await new Promise((resolve) => setTimeout(resolve));
}
