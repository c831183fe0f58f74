// The bar under the comparison: one key labels the open summary and moves on.
import { byId, el } from "./dom.js";
import { openExample } from "./example.js";
import { ask, change, current, isQueue, put, redraw, section } from "./state.js";
import { step } from "./stepper.js";

const KEYS = {
  f: ["Faithful", "faithful", true],
  u: ["Unfaithful", "faithful", false],
  k: ["Keep", "decision", "keep"],
  d: ["Drop", "decision", "drop"],
};

const history = []; // this browser's own changes, each with what it replaced
let saving = Promise.resolve();
let isMoving = false;
let noteIsOn = null; // the summary that the note being typed belongs to

const keyed = (key, label, onclick) => el("button", { class: "chip", "aria-keyshortcuts": key, onclick }, el("kbd", { "aria-hidden": true }, key.toUpperCase()), label);
const buttons = Object.entries(KEYS).map(([key, [label]]) => keyed(key, label, () => mark(key)));
const whose = el("bdi", { "data-tip": "The summary that these keys label" });
const undoButton = keyed("z", "Undo", undo);
const note = el("input", { id: "note", placeholder: "Note (N)", "aria-label": "Note", autocomplete: "off" });

// Saves go one after another, so that they reach the store in the order in which they were made.
function save(open, label, { remember = true } = {}) {
  return (saving = saving.then(async () => {
    const answer = await ask("label", { open, label });
    if (!answer) return false;
    if (remember) history.push({ open, label: Object.fromEntries(Object.keys(label).map((field) => [field, answer.before[field]])) });
    if (openExample.data?.row === open[0]) openExample.data.summaries.find(({ system }) => system === open[1]).label = answer.after;
    openExample.changed();
    redraw("cutting-state");
    redraw("checking-state");
    return true;
  }));
}

// A press while the next example is on its way is dropped: nobody has read that one yet.
async function mark(key) {
  if (isMoving || !openExample.summary) return;
  const [, field, value] = KEYS[key];
  const movesOn = field === "faithful" || !isQueue(); // the queue counts only up to its first example without a judgement
  isMoving = true;
  if (await save(current().open, { [field]: value }) && movesOn) await step(1);
  isMoving = false;
}

async function undo() {
  await saving;
  const last = history.pop();
  if (!last) return;
  if (await save(last.open, last.label, { remember: false })) change([put(["open"], last.open)], { replace: true });
  else history.push(last);
}

function show() {
  const label = openExample.summary?.label;
  Object.values(KEYS).forEach(([, field, value], i) => Object.assign(buttons[i], { ariaPressed: label?.[field] === value, disabled: !openExample.data }));
  undoButton.disabled = !history.length;
  note.disabled = !openExample.data;
  whose.textContent = openExample.summary?.system ?? "";
  const isOnAnother = JSON.stringify(noteIsOn) !== JSON.stringify(current().open);
  if (isOnAnother) note.blur();
  if (document.activeElement !== note) note.value = label?.note ?? "";
}

export function startLabelling() {
  byId("comparison").append(el("div", { id: "labelling", role: "group", "aria-label": "Label the open summary" }, whose, buttons, note, undoButton));
  openExample.onChange(show);
  note.addEventListener("focus", () => (openExample.summary ? (noteIsOn = current().open) : note.blur()));
  note.addEventListener("change", () => save(noteIsOn, { note: note.value || null }));
  note.addEventListener("keydown", ({ key }) => ["Enter", "Escape"].includes(key) && note.blur());
  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const isTyping = event.target.matches("input:not([type=range], [type=checkbox]), select, textarea");
    if (isTyping || section() === "try" || event.repeat || event.altKey || event.metaKey || event.ctrlKey) return;
    if (Object.hasOwn(KEYS, key)) mark(key);
    else if (key === "z") undo();
    else if (key === "n") {
      event.preventDefault();
      note.focus();
    }
  });
}
