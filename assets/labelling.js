// The bar under the comparison: one key labels the open summary and moves on.
import { byId, el } from "./dom.js";
import { openExample } from "./example.js";
import { change, clearReport, current, isQueue, post, put, redraw, report, section } from "./state.js";
import { beforeLeaving, step } from "./stepper.js";

const KEYS = {
  f: ["Faithful", "faithful", true],
  u: ["Unfaithful", "faithful", false],
  k: ["Keep", "decision", "keep"],
  d: ["Drop", "decision", "drop"],
};

const POLL = 1500; // milliseconds between looks at what other pages have labelled

const history = []; // this page's own changes
let acting = Promise.resolve();
let waiting = 0; // keys that have yet to take effect
let revision = null; // of the labels, when the cut was last drawn
let draft = null; // a note that is not in the store yet. No key moves on without it.

const keyed = (key, label, onclick) => el("button", { class: "btn chip", "aria-keyshortcuts": key, onclick }, el("kbd", { "aria-hidden": true }, key.toUpperCase()), label);
const buttons = Object.entries(KEYS).map(([key, [label]]) => keyed(key, label, () => mark(key)));
const whose = el("bdi", { "data-tip": "The summary that these keys label" });
const undoButton = keyed("z", "Undo", undo);
const unsaved = el("p", { id: "unsaved", role: "status" });
const note = el("input", { id: "note", placeholder: "Note (N)", "aria-label": "Note", autocomplete: "off" });

// Keys take effect one after another, in the order in which they were pressed.
function inTurn(action) {
  waiting++;
  acting = acting.then(action).catch(reportError).then(() => waiting--);
}

// The open summary, with the label that the page shows for it. The server replaces no other.
function shownNow() {
  const { fingerprint, label } = openExample.summary;
  return { open: current().open, fingerprint, seen: label };
}

// Takes in what the store holds. Answers can overtake each other.
function learn(answer) {
  if (!answer.labels) return answer;
  if (answer.revision !== revision) for (const name of ["cutting-state", "checking-state"]) redraw(name);
  revision = answer.revision;
  const { data } = openExample;
  if (data?.row !== answer.row || answer.revision < data.revision) return answer;
  const stale = data.summaries.filter(({ system, label }) => JSON.stringify(label) !== JSON.stringify(answer.labels[system]));
  for (const own of stale) own.label = answer.labels[own.system];
  data.revision = answer.revision;
  if (stale.length) openExample.changed();
  return answer;
}

export const catchUp = async () => learn(await post("labels"));

async function save({ open, fingerprint, seen }, label) {
  const answer = learn(await post("label", { open, fingerprint, seen, label }));
  if (!answer.error) history.push({ open, fingerprint, change: answer.change });
  undoButton.disabled = !history.length;
  return answer;
}

// Says whether the note, if any, is safe.
function saveNote() {
  if (!draft) return true;
  const own = draft;
  return (own.saving ??= (async () => {
    const { text } = own;
    const answer = text === (own.seen.note ?? "") && !own.error ? {} : await save(own, { note: text || null });
    Object.assign(own, { saving: null, error: answer.error, theirs: answer.error && answer.labels?.[own.open[1]] });
    if (!answer.error) own.seen = { note: text || null };
    if (!answer.error && own.text === text && draft === own) draft = null;
    show();
    return !answer.error && (document.activeElement === note || saveNote()); // more may have been typed meanwhile
  })());
}

// A press while another example is on its way is dropped: nobody has read that one yet.
function mark(key) {
  if (waiting || !openExample.summary) return;
  const [[, field, value], summary] = [KEYS[key], shownNow()];
  inTurn(async () => {
    if (!(await saveNote())) return;
    const { error, labels } = await save(summary, { [field]: value });
    if (error) return report(`Not saved. ${error}${labels ? ` Press ${key.toUpperCase()} again to replace that.` : ""}`);
    clearReport();
    if (summary.open !== current().open) return;
    if (!isQueue()) await step(1);
    else if (field === "faithful") await step(0, "next"); // the queue counts only up to its first example without a judgement
  });
}

function undo() {
  inTurn(async () => {
    if (!(await saveNote()) || !history.length) return;
    const last = history.at(-1);
    const { error, labels } = learn(await post("undo", last));
    if (labels) {
      history.splice(history.indexOf(last), 1);
      change([put(["open"], last.open)], { replace: true });
    }
    if (error) report(error);
    show();
  });
}

function show() {
  const label = openExample.summary?.label;
  Object.values(KEYS).forEach(([, field, value], i) => Object.assign(buttons[i], { ariaPressed: label?.[field] === value, disabled: !openExample.data }));
  undoButton.disabled = !history.length;
  whose.textContent = openExample.summary?.system ?? "";
  const isElsewhere = draft && !draft.error && String(draft.open) !== String(current().open);
  if (isElsewhere) note.blur();
  Object.assign(note, { disabled: !openExample.data && !draft, readOnly: Boolean(isElsewhere), ariaInvalid: Boolean(draft?.error) });
  const text = draft?.text ?? label?.note ?? "";
  if (note.value !== text) note.value = text;
  unsaved.textContent = draft?.error ? `Your note on ${draft.name} is not saved. ${draft.error} Enter ${draft.theirs ? "replaces that" : "tries again"}, and Esc discards yours.` : "";
}

function onInput() {
  if (!draft && !openExample.summary) return show();
  draft ??= { ...shownNow(), name: `${openExample.data.id} (${openExample.summary.system})` };
  draft.text = note.value;
}

function endNote(key) {
  if (key === "Escape" && draft?.error) draft = null;
  if (key === "Enter" && draft?.theirs) draft.seen = draft.theirs;
  note.blur();
  saveNote();
  show();
}

async function poll() {
  if (!document.hidden && section() !== "try") await catchUp();
  setTimeout(poll, POLL);
}

export function startLabelling() {
  byId("comparison").append(unsaved, el("div", { id: "labelling", role: "group", "aria-label": "Label the open summary" }, whose, buttons, note, undoButton));
  openExample.onChange(show);
  beforeLeaving(saveNote);
  setTimeout(poll, POLL);
  addEventListener("focus", catchUp);
  addEventListener("beforeunload", (event) => draft && event.preventDefault());
  note.addEventListener("input", onInput);
  note.addEventListener("blur", () => draft?.error || saveNote());
  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const isTyping = event.target.matches("input:not([type=range], [type=checkbox]), select, textarea");
    const isOnNote = event.target === note || (draft?.error && !isTyping);
    if (isOnNote && ["enter", "escape"].includes(key) && !event.isComposing && !event.repeat) {
      event.preventDefault();
      return endNote(event.key);
    }
    if (isTyping || section() === "try" || event.repeat || event.altKey || event.metaKey || event.ctrlKey) return;
    if (Object.hasOwn(KEYS, key)) mark(key);
    else if (key === "z") undo();
    else if (key === "n") {
      event.preventDefault();
      note.focus();
    }
  });
}
