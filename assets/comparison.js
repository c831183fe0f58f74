// The right side of every page: the open example, under its toolbar.
import { byId, el } from "./dom.js";
import { openExample } from "./example.js";
import { makePanes, replacePanes } from "./panes.js";
import { makeToolbar, SETTING_FIELDS, settings } from "./settings.js";
import { change, current, put, watch } from "./state.js";
import { stepper } from "./stepper.js";

const heading = el("div", { class: "heading" });
let toolbar;
let shown = { node: el("div") };

export function startComparison() {
  toolbar = makeToolbar();
  byId("comparison").append(el("div", { class: "top" }, heading, stepper), toolbar.node, shown.node);
  openExample.onChange(render);
  watch(SETTING_FIELDS, render);
  addEventListener("themechange", () => shown.minimap?.draw());
}

function render() {
  const example = openExample.data;
  const now = settings();
  toolbar.update(now);
  heading.replaceChildren(...(example ? headingOf(example) : []));
  const empty = () => ({ node: el("div", { class: "empty" }, el("p", {}, "Click a point or a row to read it here.")) });
  shown = replacePanes(shown, example ? makePanes(example, current().open?.[1], now, choose) : empty());
}

function choose(system) {
  change([put(["open"], [shown.row, system])]);
  return shown;
}

function headingOf({ id, metadata }) {
  const brief = Object.entries(metadata).filter(([, value]) => value && value.length <= 80);
  return [el("h2", {}, el("bdi", {}, id)), ...brief.map(([name, value]) => el("span", {}, `${name} `, el("bdi", {}, value)))];
}
