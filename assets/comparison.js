// The right side of every page: the open example, under its toolbar.
import { byId, el } from "./dom.js";
import { openExample } from "./example.js";
import { makePanes, replacePanes } from "./panes.js";
import { makeToolbar, SETTING_FIELDS, settings } from "./settings.js";
import { change, current, isQueue, put, section, watch } from "./state.js";
import { stepper } from "./stepper.js";
import { sendButton, trial } from "./trial.js";

const heading = el("div", { class: "heading" });
let toolbar;
let shown = { node: el("div") };

export function startComparison() {
  toolbar = makeToolbar();
  byId("comparison-top").append(heading, sendButton, stepper);
  byId("comparison-tools").append(...toolbar.nodes);
  byId("comparison").append(shown.node);
  openExample.onChange(render);
  trial.onChange = render;
  watch(SETTING_FIELDS, render);
  addEventListener("themechange", () => shown.minimap?.draw());
}

function render() {
  const isTrial = section() === "try";
  const [example, system] = isTrial ? [trial.example, trial.system] : [openExample.data, current().open?.[1]];
  const now = settings(example);
  toolbar.update(now, example);
  heading.replaceChildren(...(isTrial ? [el("h2", {}, "Your text")] : example ? headingOf(example) : []));
  sendButton.hidden = !example || isQueue();
  const hint = isTrial ? trial.hint : "Click a point or a row to read it here.";
  shown = replacePanes(
    shown,
    example ? makePanes(example, system, now, choose) : { node: el("div", { class: "empty" }, el("p", {}, hint)) },
  );
}

function choose(system) {
  if (section() === "try") {
    trial.system = system;
    render();
  } else change([put(["open"], [shown.row, system])]);
  return shown;
}

function headingOf({ id, metadata }) {
  const brief = Object.entries(metadata).filter(([, value]) => value && value.length <= 80);
  return [
    el("h2", {}, el("bdi", {}, id)),
    ...brief.map(([name, value]) => el("span", {}, `${name} `, el("bdi", {}, value))),
  ];
}
