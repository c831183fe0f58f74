// What Dash calls: see dashboard/app.py.
import { startBindings } from "./bindings.js";
import { startBrushes } from "./brush.js";
import { startComparison } from "./comparison.js";
import { startCurating } from "./curate.js";
import { startDownloads } from "./downloads.js";
import { startFrame } from "./frame.js";
import { startLabelling } from "./labelling.js";
import { startMap } from "./map.js";
import { change, current, report, setup, startState } from "./state.js";
import { startStepper } from "./stepper.js";
import { startTooltips } from "./tooltip.js";
import { startTrial } from "./trial.js";

export { bound } from "./bindings.js";
export { clicked, drawn, hovered, selected, zoomed } from "./map.js";
export { backdropDrawn } from "./trial.js";

export function start(given) {
  Object.assign(setup, given);
  startFrame();
  startBindings();
  startTooltips();
  startDownloads();
  startBrushes();
  startMap();
  startComparison();
  startStepper();
  startLabelling();
  startCurating();
  startTrial();
  startState();
}

export const changed = ({ changes, replace }) => change(changes, { replace });

export function picked(trigger) {
  const changes = trigger?.value?.points?.[0]?.customdata;
  if (typeof changes === "string") change(JSON.parse(changes));
}

export function failed({ message, state }) {
  const { drawing, webgl, ...asked } = state;
  const holds = ([name, value]) => JSON.stringify(current()[name]) === JSON.stringify(value);
  if (Object.entries(asked).every(holds)) report(message);
}
