// The Try a text page: the texts, what the server makes of them, and the buttons that write a summary.
import { byId, el, storage } from "./dom.js";
import { openExample } from "./example.js";
import { saveLabel } from "./labelling.js";
import { marksOn, overlay } from "./marks.js";
import { change, current, post, put, report, section, setup, watch } from "./state.js";

const FIELDS = ["source", "summary", "reference"];
const PAUSE = 150; // milliseconds without typing
const BLANK = { source: "", summary: "", reference: "", before: "", isOrphan: false, written: null, origin: null };
const HINT = "Give a source and a summary to compare them here.";

export const trial = { example: null, hint: HINT, system: "summary", onChange: () => {} };

// The texts stay in this tab, never in the address. `written` is a model's last answer, with the source it was for.
// `isOrphan` says that another source has come since the summary did. `origin` is the store's summary that was sent
// here to be corrected.
let kept = BLANK;
let past = [];
let future = []; // what Undo took back, the latest last
let typingIn = null; // typing in one box is one step to undo
const saved = storage("sessionStorage");
let plot = null;
let timer = null;
let isScoring = false;
let isStale = false;

const box = (name) => byId(`trial-${name}`);

function store(name, value) {
  try {
    saved[name] = JSON.stringify(value);
  } catch {
    delete saved[name]; // too large to outlive the page
  }
}

function keep(changes) {
  kept = { ...kept, ...changes };
  store("trialSteps", null); // the texts have the first claim on the room
  store("trial", kept);
  store("trialSteps", { past, future });
  for (const name of FIELDS) if (box(name).value !== kept[name]) box(name).value = kept[name];
  if (kept.reference) box("reference").closest("details").open = true;
  if (!box("write").disabled) box("writing").replaceChildren();
  box("undo").disabled = !past.length;
  box("redo").disabled = !future.length;
  showCorrecting();
  clearTimeout(timer);
  timer = setTimeout(score, PAUSE);
}

const ifAny = (texts) => (FIELDS.some((name) => texts[name]) ? [texts] : []);

// What was undone goes into the past too, so that no text is ever out of reach.
function beginStep(name = null) {
  past = [...past, ...future.reverse().flatMap(ifAny), ...ifAny(kept)];
  [future, typingIn] = [[], name];
}

function replace(changes) {
  beginStep();
  trial.system = "summary";
  keep(changes);
}

function travel(from, to) {
  to.push(kept);
  typingIn = null;
  keep(from.pop());
}

// An edit leaves most of a text at its two ends. Pasting another over it does not.
function isAnother(old, text) {
  const most = Math.min(old.length, text.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === text[start]) start++;
  while (start + end < most && old.at(-1 - end) === text.at(-1 - end)) end++;
  return 2 * (start + end) < old.length;
}

function typed(name) {
  const text = box(name).value;
  const isNew = isAnother(kept[name], text);
  if (typingIn !== name || isNew) beginStep(name);
  keep({
    [name]: text,
    ...(name === "summary" && { isOrphan: false }),
    ...(name === "source" && isNew && { before: "", isOrphan: true }),
  });
}

// Asks again for as long as the server is at work and the answer is wanted, and shows what it is doing.
async function patiently(route, texts, status, isWanted = () => true) {
  const started = Date.now();
  for (;;) {
    const answer = await post(route, texts);
    const seconds = `${Math.round((Date.now() - started) / 1000)} s`;
    if (!isWanted()) return status.replaceChildren();
    const progress = answer.waiting && [el("progress", { "aria-label": "At work" }), `${answer.waiting}… ${seconds}`];
    status.replaceChildren(...(progress || (answer.error ? [el("span", { class: "refusal" }, answer.error)] : [])));
    if (!answer.waiting) return answer.error ? null : answer;
  }
}

function show(example, hint) {
  Object.assign(trial, { example, hint });
  trial.onChange();
  mark();
}

// One request at a time: what is typed meanwhile goes into the next.
async function score() {
  isStale = true;
  if (isScoring || section() !== "try") return;
  isScoring = true;
  while (isStale) {
    isStale = false;
    const { source, summary, reference, before, written } = kept;
    const texts = { source, summary, reference, before: before === summary ? "" : before };
    const isWhole = source.trim() && summary.trim();
    box("scoring").replaceChildren();
    if (isWhole && !trial.example) show(null, "Scoring…");
    const example = isWhole ? await patiently("try/score", texts, box("scoring")) : null;
    for (const own of example?.summaries ?? [])
      if (written?.source === source && written.summary === own.summary) own.attention = written.attention;
    for (const flag of example?.summaries[0].flags ?? []) box("scoring").append(`${setup.meanings[flag]} `);
    if (example?.differences.length)
      box("scoring").append(
        `The dataset was scored with other settings (${example.differences.join(", ")}), so this point is only roughly in its place.`,
      );
    show(example, isWhole ? box("scoring").textContent : HINT);
  }
  isScoring = false;
}

// A change to the source calls it off.
async function write(headline) {
  const buttons = [box("write"), box("headline")];
  const [{ source, reference }, model] = [kept, box("model").value];
  for (const button of buttons) button.disabled = true;
  const answer = await patiently(
    "try/write",
    { source, reference, model, headline },
    box("writing"),
    () => source === kept.source,
  );
  for (const button of buttons) button.disabled = false;
  if (!answer) return;
  replace({
    summary: answer.summary,
    before: kept.isOrphan ? "" : kept.summary,
    isOrphan: false,
    written: { ...answer, source },
  });
  box("writing").append(
    `Written by ${model}.`,
    answer.wasCut ? " The source is longer than it can read, so it saw only the start." : "",
  );
}

function mark() {
  box("marks").replaceChildren(...marksOn(plot, trial.example?.summaries, "summary", { pinned: true }));
}

export function backdropDrawn({ layout }) {
  if (!layout.meta) return;
  plot = overlay(box("marks"), layout);
  mark();
}

export const sendButton = el(
  "button",
  {
    class: "btn chip",
    id: "send",
    "data-tip": "Edit this summary, see its scores change, and save it as a correction",
    onclick: send,
  },
  "Try a correction",
);

function send() {
  if (!openExample.summary) return;
  const { system, summary, reference, fingerprint, label } = openExample.summary;
  const { id, document, references } = openExample.data;
  const lines = (text) => (text ?? "").replace(/\r\n?/g, "\n"); // as a text box has them
  trial.example = null;
  const [source, before] = [lines(document), lines(summary)];
  const origin = {
    open: current().open,
    fingerprint,
    seen: label,
    name: `${id} (${system})`,
    source,
    before,
    section: section(),
  };
  replace({
    ...BLANK,
    source,
    summary: label?.correction ?? before,
    before,
    origin,
    reference: system === "reference" ? "" : lines(references[reference ?? 0]),
  });
  change([put(["section"], "try")]);
  box("summary").focus();
}

// What would be saved: nothing while the summary is the store's own.
const correction = () => (kept.summary.trim() === kept.origin.before.trim() ? null : kept.summary.trim());

function showCorrecting() {
  const { origin, source } = kept;
  box("correcting").hidden = !origin;
  if (!origin) return;
  const stored = origin.seen?.correction ?? null;
  const isSaved = correction() === stored;
  box("save").disabled = source !== origin.source || correction() === "" || isSaved;
  box("remove").hidden = !stored;
  let status = `${isSaved && stored ? "Saved as" : isSaved ? "Edit the summary to make" : "Not yet saved as"} the correction of ${origin.name}.`;
  if (source !== origin.source)
    status = `This is no longer the source of ${origin.name}, so no correction of it can be saved.`;
  box("saved").textContent = status;
}

async function saveCorrection(text) {
  const { origin } = kept;
  const answer = await saveLabel(origin, { correction: text });
  const seen = answer.labels?.[origin.open[1]];
  if (seen && kept.origin === origin) keep({ origin: { ...origin, seen } });
  if (answer.error) return report(`Not saved. ${answer.error}${seen ? " Press again to replace that." : ""}`);
  change([put(["section"], origin.section), put(["open"], origin.open)]);
}

export function startTrial() {
  const early = FIELDS.map((name) => [name, box(name).value]).filter(([, text]) => text); // before the scripts arrived
  ({ past = [], future = [] } = JSON.parse(saved.trialSteps ?? "null") ?? {});
  keep({ ...JSON.parse(saved.trial ?? "{}"), ...Object.fromEntries(early) });
  for (const name of FIELDS) box(name).addEventListener("input", () => typed(name));
  box("write").addEventListener("click", () => write(false));
  box("headline").addEventListener("click", () => write(true));
  box("save").addEventListener("click", () => saveCorrection(correction()));
  box("remove").addEventListener("click", () => saveCorrection(null));
  box("clear").addEventListener("click", () => replace(BLANK));
  box("undo").addEventListener("click", () => travel(past, future));
  box("redo").addEventListener("click", () => travel(future, past));
  watch(["section", "x", "y", "lines"], () => current().section === "try" && score());
}
