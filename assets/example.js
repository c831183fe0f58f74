// The open example, as the server gives it. Several parts of the page show it.
import { ask, current, watch } from "./state.js";

const FIELDS = ["x", "y", "lines", "search", "search_in"]; // what its scores and marks depend on

const listeners = [];
let wanted = null;

export const openExample = {
  data: null,
  onChange: (listener) => listeners.push(listener),
  changed() {
    for (const listener of listeners) listener();
  },
  // The open summary, once its example has arrived.
  get summary() {
    const { open } = current();
    return this.data && this.data.row === open?.[0]
      ? this.data.summaries.find(({ system }) => system === open[1])
      : undefined;
  },
};

async function load() {
  const { open } = current();
  const request = JSON.stringify([open?.[0], ...FIELDS.map((name) => current()[name])]);
  if (request !== wanted) {
    wanted = request;
    const data = open ? await ask("example") : null;
    if (request !== wanted) return;
    openExample.data = data;
    if (!data) wanted = null;
  }
  openExample.changed();
}

export function reloadExample() {
  wanted = null;
  return load();
}

watch(["open", ...FIELDS], load);
