// What Dash calls: see _LISTENERS in dashboard/app.py.
import { startBrushes } from "./brush.js";
import { startComparison } from "./comparison.js";
import { startCurating } from "./curate.js";
import { startLabelling } from "./labelling.js";
import { startMap } from "./map.js";
import { change, current, facts, put, report, setProps, startState, watch } from "./state.js";
import { refreshPlace, startStepper } from "./stepper.js";
import { startTheme } from "./theme.js";
import { startTooltips } from "./tooltip.js";
import { startTrial } from "./trial.js";

export { clicked, drawn, hovered, pickedCell, selected, zoomed } from "./map.js";
export { backdropDrawn } from "./trial.js";

let typed = "";

export function start(given) {
  Object.assign(facts, given);
  startTheme();
  startTooltips();
  startBrushes();
  startMap();
  startComparison();
  startStepper();
  startLabelling();
  startCurating();
  startTrial();
  watch(["search"], ({ search = "" }) => search !== typed && setProps("search", { value: search }));
  startState();
}

export function searched(text) {
  typed = text ?? "";
  if (typed !== (current().search ?? "")) change([put(["search"], typed || null)]);
}

export function failed({ message, state }) {
  const stillHolds = Object.entries(state).every(([name, value]) => name === "drawing" || JSON.stringify(current()[name]) === JSON.stringify(value));
  if (stillHolds) report(message);
}

export const scored = refreshPlace;
