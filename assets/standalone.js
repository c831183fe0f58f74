// Brings to life the pages of dashboard/standalone.py, which have no server.
import { el } from "./dom.js";
import { LAYERS } from "./layers.js";
import { makePanes, replacePanes } from "./panes.js";
import { settings } from "./settings.js";
import { facts } from "./state.js";
import "./theme.js";
import { startTooltips } from "./tooltip.js";

Object.assign(facts, JSON.parse(document.querySelector("main").dataset.facts));
startTooltips();

for (const node of document.querySelectorAll("[data-figure]")) window.Plotly.newPlot(node, JSON.parse(node.dataset.figure));

for (const node of document.querySelectorAll("[data-example]")) {
  const example = JSON.parse(node.dataset.example);
  const legend = Object.entries(LAYERS)
    .filter(([name]) => !["credit", "attended"].includes(name))
    .map(([name, [label, tip]]) => el("span", { class: "layer", "data-tip": tip }, el("span", { class: name }, label)));
  let shown = { node: el("div") };
  const choose = (system) => (shown = replacePanes(shown, makePanes(example, system, settings(), choose)));
  node.append(el("div", { class: "top" }, el("h3", {}, el("bdi", {}, example.id)), el("div", { class: "layers" }, legend)), shown.node);
  choose(node.dataset.system);
}
