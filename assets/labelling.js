// The bar under the comparison: one key labels the open summary and moves on.
import { byId, el } from "./dom.js";
import { openExample } from "./example.js";
import { settings } from "./settings.js";
import { change, clearReport, current, isQueue, post, put, redraw, report, section, setup, watch } from "./state.js";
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
let revision = 0; // of the labels and verdicts, when the views that read them were last drawn
let draft = null; // a note that is not in the store yet. No key moves on without it.

const keyed = (key, label, onclick) =>
  el(
    "button",
    { class: "btn chip", "aria-keyshortcuts": key, onclick },
    el("kbd", { "aria-hidden": true }, key.toUpperCase()),
    label,
  );
const buttons = Object.entries(KEYS).map(([key, [label]]) => keyed(key, label, () => mark(key)));
const whose = el("bdi", { "data-tip": "The summary that these keys label" });
const undoButton = keyed("z", "Undo", undo);
const unsaved = el("p", { id: "unsaved", role: "status" });
const note = el("input", {
  id: "note",
  class: "form-control",
  placeholder: "Note (N)",
  "aria-label": "Note",
  autocomplete: "off",
});

// Keys take effect one after another, in the order in which they were pressed.
function inTurn(action) {
  waiting++;
  acting = acting
    .then(action)
    .catch(reportError)
    .then(() => waiting--);
}

const isAnonymous = () => isQueue() && section() === "systems";

// The summary whose words are marked. Against the reference, the reference itself has no card.
function marked() {
  const { summary, data } = openExample;
  if (summary?.system !== "reference" || settings().against !== "reference") return summary;
  return data.summaries.find(({ system }) => system !== "reference");
}

const nameOf = (summary) => (isAnonymous() ? "Summary" : summary.system);

// That summary, with the label that the page shows for it. The server replaces no other.
function shownNow() {
  const { system, fingerprint, label } = marked();
  return { open: [openExample.data.row, system], fingerprint, seen: label, opened: current().open };
}

// On Systems, the queue hides all but its own controls.
function redrawResults() {
  for (const [name, view] of Object.entries(setup.views)) {
    const readsLabels = ["curate", "systems"].includes(view.section) || current().verdicts;
    if (readsLabels && (!isAnonymous() || name === "sampling-state")) redraw(name);
  }
}

// Takes in what the store holds. Answers can overtake each other.
function learn(answer) {
  if (!answer.labels) return answer;
  if (answer.revision !== revision) redrawResults();
  revision = answer.revision;
  const { data } = openExample;
  if (data?.row !== answer.row || answer.revision < data.revision) return answer;
  const latest = ({ system }) => ({ label: answer.labels[system], verdict: answer.verdicts[system] });
  const stale = data.summaries.filter(
    (own) => JSON.stringify({ label: own.label, verdict: own.verdict ?? null }) !== JSON.stringify(latest(own)),
  );
  for (const own of stale) Object.assign(own, latest(own));
  data.revision = answer.revision;
  if (stale.length) openExample.changed();
  return answer;
}

export const catchUp = async () => learn(await post("labels"));

export async function saveLabel({ open, fingerprint, seen }, label) {
  const answer = learn(await post("label", { open, fingerprint, seen, label, in_queue: isQueue() }));
  if (!answer.error) history.push({ open, fingerprint, change: answer.change });
  undoButton.disabled = !history.length;
  return answer;
}

// Says whether the note, if any, is safe.
function saveNote() {
  if (!draft) return true;
  draft.saving ??= sendNote(draft);
  return draft.saving;
}

async function sendNote(own) {
  const { text } = own;
  const isUnchanged = text === (own.seen.note ?? "") && !own.error;
  const answer = await (isUnchanged ? {} : saveLabel(own, { note: text || null }));
  Object.assign(own, { saving: null, error: answer.error, theirs: answer.error && answer.labels?.[own.open[1]] });
  if (!answer.error) own.seen = { note: text || null };
  if (!answer.error && own.text === text && draft === own) draft = null;
  show();
  return !answer.error && (document.activeElement === note || saveNote()); // more may have been typed meanwhile
}

// A press while another example is on its way is dropped: nobody has read that one yet.
function mark(key) {
  if (waiting || !marked()) return;
  const [[, field, value], summary] = [KEYS[key], shownNow()];
  inTurn(async () => {
    if (!(await saveNote())) return;
    const { error, labels } = await saveLabel(summary, { [field]: value });
    if (error)
      return report(`Not saved. ${error}${labels ? ` Press ${key.toUpperCase()} again to replace that.` : ""}`);
    clearReport();
    if (summary.opened !== current().open) return;
    if (!isQueue()) await step(1);
    else if (field === "faithful") await step(0, "next"); // a decision alone leaves it unchecked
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
  const label = marked()?.label;
  for (const [i, [, field, value]] of Object.values(KEYS).entries())
    Object.assign(buttons[i], { ariaPressed: label?.[field] === value, disabled: !marked() });
  undoButton.disabled = !history.length;
  whose.textContent = marked() ? nameOf(marked()) : "";
  const isElsewhere = draft && !draft.error && String(draft.open) !== String([current().open?.[0], marked()?.system]);
  if (isElsewhere) note.blur();
  Object.assign(note, {
    disabled: !openExample.data && !draft,
    readOnly: Boolean(isElsewhere),
    ariaInvalid: Boolean(draft?.error),
  });
  const text = draft?.text ?? label?.note ?? "";
  if (note.value !== text) note.value = text;
  unsaved.textContent = draft?.error
    ? `Your note on ${draft.name} is not saved. ${draft.error} Enter ${draft.theirs ? "replaces that" : "tries again"}, and Esc discards yours.`
    : "";
}

function onInput() {
  if (!draft && !marked()) return show();
  draft ??= { ...shownNow(), name: `${openExample.data.id} (${nameOf(marked())})` };
  draft.text = note.value;
}

function endNote(key) {
  if (key === "Escape") draft = null;
  if (key === "Enter" && draft?.theirs) draft.seen = draft.theirs;
  note.blur();
  saveNote();
  show();
}

function startQueue(button) {
  button.blur(); // "Stop labelling" takes its place, and Space, meant to scroll, would press that
  change([put(["queue"], true)]);
  step(0, "first");
}

// Space and the page keys scroll the source.
function focusSource() {
  if (isQueue() && document.activeElement === document.body)
    document.querySelector(".target .scroller")?.focus({ preventScroll: true });
}

async function poll() {
  if (!document.hidden && section() !== "try") await catchUp();
  setTimeout(poll, POLL);
}

export function startLabelling() {
  byId("comparison").append(
    unsaved,
    el(
      "div",
      { id: "labelling", role: "group", "aria-label": "Label the open summary" },
      whose,
      buttons,
      note,
      undoButton,
    ),
  );
  openExample.onChange(show);
  openExample.onChange(focusSource);
  watch(["against", "queue"], show);
  watch(["queue", "section"], () => byId("comparison").classList.toggle("blind", isQueue()));
  addEventListener("click", ({ target }) => target.dataset.deal && startQueue(target));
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
    if (
      isTyping ||
      !byId("labelling").checkVisibility() ||
      event.repeat ||
      event.altKey ||
      event.metaKey ||
      event.ctrlKey
    )
      return;
    if (Object.hasOwn(KEYS, key)) mark(key);
    else if (key === "z") undo();
    else if (key === "n") {
      event.preventDefault();
      note.focus();
    }
  });
}
