// The comparison's toolbar. Its settings are fields of the view, and take effect in the browser alone.
import { el } from "./dom.js";
import { LAYERS } from "./layers.js";
import { change, current, facts, isQueue, put, toggle } from "./state.js";

export const SETTING_FIELDS = ["queue", "section", "against", "off", "vectors", "threshold", "top", "grey", "stacked", "folded"];

const MODES = { source: "Source", reference: "Reference", diff: "Diff" };
const MODE_TIPS = {
  source: "Each summary against the source",
  reference: "Each output against the reference",
  diff: "Each summary against the chosen one, word by word",
};

// The view's settings, with a default for whatever the address leaves out or gets wrong.
export function settings() {
  const view = current();
  const number = (value, usual) => (typeof value === "number" ? value : usual);
  const list = (value) => (Array.isArray(value) ? value : []);
  return {
    against: Object.hasOwn(MODES, view.against) && !isQueue() ? view.against : "source",
    off: list(view.off),
    folded: isQueue() ? [] : list(view.folded),
    vectors: view.vectors === "static" ? "static" : "contextual",
    threshold: number(view.threshold, facts.threshold),
    top: number(view.top, 3),
    grey: view.grey === true,
    stacked: view.stacked === true,
  };
}

// Made once and then only updated, so that a slider stays under the pointer and focus stays where it is.
export function makeToolbar() {
  const updates = [];
  const live = (node, update) => (updates.push((...now) => update(node, ...now)), node);
  const set = (field, value) => change([put([field], value)], { replace: true });

  const choice = (field, value, label, tip) =>
    live(el("button", { "data-do": [put([field], value)], "data-tip": tip }, label), (node, now) => (node.ariaPressed = now[field] === value));
  const slider = (field, label, range) => {
    const input = el("input", { type: "range", name: field, ...range, oninput: () => set(field, Number(input.value)) });
    const shown = el("b");
    return live(el("label", {}, label, input, shown), (_, now) => (shown.textContent = input.value = now[field]));
  };
  const checkbox = (field, label) => {
    const input = el("input", { type: "checkbox", name: field, onchange: () => set(field, input.checked || null) });
    return live(el("label", {}, input, label), (_, now) => (input.checked = now[field]));
  };
  const layer = ([name, [label, tip]]) =>
    live(el("button", { class: "layer", "data-layer": name, "data-do": [toggle(["off"], name)], "data-tip": tip }, el("span", { class: name }, label)), (node, now, example) => {
      node.ariaPressed = !now.off.includes(name);
      const applies = {
        matched: facts.hasVectors,
        doubtful: facts.hasSupport && now.against === "source",
        attended: now.against === "source" && Boolean(example?.summaries.some(({ attention }) => attention)),
        credit: facts.hasVectors && now.against === "reference",
      };
      node.hidden = now.against === "diff" || applies[name] === false;
    });

  const similarity = [
    el("div", { class: "segments", role: "group", "aria-label": "Similarity" },
      choice("vectors", "contextual", "Contextual", "Words are compared in their sentences"),
      choice("vectors", "static", "Static", "Words are compared on their own")),
    slider("threshold", "Threshold", { min: 0, max: 1, step: 0.05 }),
    slider("top", "Top matches", { min: 1, max: 5, step: 1 }),
  ];
  const options = el("div", { id: "options", popover: "" }, facts.hasVectors ? similarity : [], checkbox("grey", "Grey out stop words"), checkbox("stacked", "Stack the texts"));
  const diffLegend = el("span", { class: "legend" }, el("del", {}, "only in the chosen one"), el("ins", {}, "only in this one"));
  const node = el("div", { class: "toolbar" },
    el("div", { class: "segments", role: "group", "aria-label": "Compare with" }, Object.keys(MODES).map((mode) => choice("against", mode, MODES[mode], MODE_TIPS[mode]))),
    el("div", { class: "layers", role: "group", "aria-label": "Layers" }, Object.entries(LAYERS).map(layer)),
    live(diffLegend, (legend, now) => (legend.hidden = now.against !== "diff")),
    el("button", { class: "chip", id: "options-button", popovertarget: "options" }, "Options"),
    options);
  return { node, update: (...now) => updates.forEach((update) => update(...now)) };
}
