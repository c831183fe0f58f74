// Stepping through the selection, and saying where in it the open summary stands.
import { el } from "./dom.js";
import { ask, change, current, facts, put, section, watch } from "./state.js";

const place = el("span", { id: "place" });
const pile = el("span", { id: "pile" });
const openRow = el("style");
let queue = Promise.resolve();
let isRefreshWaiting = false;

const arrow = (label, text, by) => el("button", { class: "icon", "aria-label": label, "data-tip": `${label} (arrow keys)`, onclick: () => step(by) }, text);
export const stepper = el("div", { class: "stepper" }, pile, arrow("Previous summary", "‹", -1), place, arrow("Next summary", "›", 1));

// Steps wait for each other, so that quick presses all count.
export function step(by) {
  return (queue = queue.then(async () => {
    const before = current();
    const answer = await ask(`step/${by}`);
    if (!answer || (!by && before.open !== current().open)) return;
    if (answer.open && String(answer.open) !== String(before.open)) change([put(["open"], answer.open), put(["page"], answer.page || null)], { replace: true });
    show(answer);
    if (by) document.querySelector(`#table ${rowSelector()}`)?.scrollIntoView({ block: "nearest" });
  }));
}

// A slider asks many times a second; only the latest of those that wait is worth asking.
export function refreshPlace() {
  if (isRefreshWaiting) return;
  isRefreshWaiting = true;
  queue.then(() => {
    isRefreshWaiting = false;
    step(0);
  });
}

function show({ total, place: at, pile: found }) {
  const all = total.toLocaleString("en");
  const outside = section() === "explore" ? `not among the ${all} selected` : `${all} to step through`;
  place.textContent = at === null ? (total ? outside : "none selected") : `${(at + 1).toLocaleString("en")} of ${all}`;
  const list = found && el("button", { class: "link", "data-do": [put(["ranges"], found.ranges), put(["tab"])] }, `List all ${found.count.toLocaleString("en")} at this point`);
  pile.replaceChildren(list ?? "");
}

function rowSelector() {
  const [row, system] = Array.isArray(current().open) ? current().open : [];
  return `tr[data-key="${Number(row) * facts.systems.length + facts.systems.indexOf(system)}"]`;
}

export function startStepper() {
  document.head.append(openRow);
  watch(["open"], () => (openRow.textContent = `${rowSelector()} { background: var(--chosen); }`));
  watch(["open", "sort", "descending", "queue", ...["paired-state", "cutting-state"].flatMap((name) => facts.views[name].fields)], refreshPlace);
  addEventListener("keydown", (event) => {
    const vertical = event.target.closest("#table") ? { ArrowUp: -1, ArrowDown: 1 } : {};
    const by = { ArrowLeft: -1, ArrowRight: 1, ...vertical }[event.key];
    const isTaken = event.defaultPrevented || event.altKey || event.metaKey || event.ctrlKey || event.shiftKey;
    if (!by || isTaken || section() === "try" || event.target.matches("input, select, textarea")) return;
    event.preventDefault();
    step(by);
  });
}
