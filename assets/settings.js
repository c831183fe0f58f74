// The comparison's toolbar. Its settings are fields of the view, and take effect in the browser alone.
import { byId, el } from "./dom.js";
import { LAYERS } from "./layers.js";
import { current, isQueue, put, setup, toggle } from "./state.js";

export const SETTING_FIELDS = [
  "queue",
  "section",
  "against",
  "off",
  "vectors",
  "threshold",
  "top",
  "grey",
  "stacked",
  "folded",
];

const MODES = {
  source: ["Source", "Each summary against the source"],
  reference: ["Reference", "Each output against the reference"],
  diff: ["Diff", "Each summary against the chosen one, word by word"],
};

// The view's settings, with a default for whatever the address leaves out or gets wrong.
export function settings(example) {
  const view = current();
  const given = ([name, usual]) => [name, typeof view[name] === typeof usual ? view[name] : usual];
  const list = (value) => (Array.isArray(value) ? value : []);
  return {
    ...Object.fromEntries(Object.entries(setup.settings).map(given)),
    against: Object.hasOwn(MODES, view.against) && !isQueue() ? view.against : (example?.against ?? "source"),
    off: list(view.off),
    folded: isQueue() ? [] : list(view.folded),
  };
}

function appliesTo(layer, { against }, example) {
  const applies = {
    matched: setup.hasVectors,
    doubtful: setup.hasSupport && against === "source",
    missed: Boolean(
      example?.summaries.some((own) => (against === "source" ? own.key_sentences : own.reference_claims)),
    ),
    attended: against === "source" && Boolean(example?.summaries.some(({ attention }) => attention)),
    credit: setup.hasVectors && against === "reference",
  };
  return against !== "diff" && applies[layer] !== false;
}

// Made once and then only updated, so that focus stays where it is. The options are in dashboard/comparison.py.
export function makeToolbar() {
  const modes = Object.entries(MODES).map(([mode, [label, tip]]) =>
    el("button", { class: "btn", value: mode, "data-do": [put(["against"], mode)], "data-tip": tip }, label),
  );
  const layers = Object.entries(LAYERS).map(([name, [label, tip]]) => {
    const attributes = { class: "btn layer", "data-layer": name, "data-do": [toggle(["off"], name)], "data-tip": tip };
    return el("button", attributes, el("span", { class: name }, label));
  });
  const legend = el(
    "span",
    { class: "legend" },
    el("del", {}, "only in the chosen one"),
    el("ins", {}, "only in this one"),
  );

  function update(now, example) {
    for (const node of modes) node.ariaPressed = node.value === now.against;
    for (const node of layers) {
      node.ariaPressed = !now.off.includes(node.dataset.layer);
      node.hidden = !appliesTo(node.dataset.layer, now, example);
    }
    legend.hidden = now.against !== "diff";
    for (const name of ["threshold", "top"]) byId(`${name}-shown`).textContent = now[name];
  }
  const group = (kind, label, nodes) => el("div", { class: kind, role: "group", "aria-label": label }, nodes);
  return {
    nodes: [group("btn-group segments", "Compare with", modes), group("layers", "Layers", layers), legend],
    update,
  };
}
