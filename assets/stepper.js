// Stepping through the selection, and saying where in it the open summary stands.
import { el } from "./dom.js";
import { openExample } from "./example.js";
import { ask, change, current, post, put, section, setup, watch } from "./state.js";

const place = el("span", { id: "place" });
const pile = el("span", { id: "pile" });
const openRow = el("style");
let queue = Promise.resolve();
let isRefreshWaiting = false;
let follow = false; // whether the next answer is to open the cut's own system
let mayLeave = () => true;
const reader = Math.random().toString(36); // this page, to the random queue

// `check` is awaited before each move, and may call it off.
export const beforeLeaving = (check) => (mayLeave = check);

const arrow = (label, text, by) =>
  el(
    "button",
    { class: "btn icon", "aria-label": label, "data-tip": `${label} (arrow keys)`, onclick: () => step(by) },
    text,
  );
export const stepper = el(
  "div",
  { class: "stepper" },
  pile,
  arrow("Previous summary", "‹", -1),
  place,
  arrow("Next summary", "›", 1),
);

// Steps wait for each other, so that quick presses all count. `deal` asks the random queue for an example that nobody has.
export function step(by, deal) {
  queue = queue.then(async () => {
    if ((by || deal) && !(await mayLeave())) return;
    const before = current();
    const asked = { reader, deal, follow };
    follow = false;
    const answer = await ask(`step/${by}`, asked);
    if (!answer || before.open !== current().open) return;
    if (answer.open && String(answer.open) !== String(before.open))
      change([put(["open"], answer.open), put(["page"], answer.page || null)], { replace: !by });
    show(answer);
    if (by) document.querySelector(`#table ${rowSelector(answer.key)}`)?.scrollIntoView({ block: "nearest" });
  });
  return queue;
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
  const list =
    found &&
    el(
      "button",
      { class: "btn btn-link", "data-do": [put(["ranges"], found.ranges), put(["tab"])] },
      `List all ${found.count.toLocaleString("en")} at this point`,
    );
  pile.replaceChildren(list ?? "");
}

const rowSelector = (key) => `tr[data-key="${Number(key)}"]`;

const hasStepper = () => stepper.checkVisibility();

export function startStepper() {
  document.head.append(openRow);
  openExample.onChange(() => {
    openRow.textContent = `${rowSelector(openExample.summary?.key)} { background: var(--chosen); }`;
  });
  let isFirst = true;
  watch(["systems", "section"], () => ([follow, isFirst] = [!isFirst, false]));
  addEventListener("pagehide", () => current().queue && post("leave", { reader }, { keepalive: true }));
  watch(["open", "section", ...setup.anyOrder], refreshPlace);
  addEventListener("keydown", (event) => {
    const vertical = event.target.closest("#table") ? { ArrowUp: -1, ArrowDown: 1 } : {};
    const by = { ArrowLeft: -1, ArrowRight: 1, ...vertical }[event.key];
    const isTaken = event.defaultPrevented || event.altKey || event.metaKey || event.ctrlKey || event.shiftKey;
    if (!by || isTaken || !hasStepper() || event.target.matches("input, select, textarea")) return;
    event.preventDefault();
    step(by);
  });
}
