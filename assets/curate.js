// The Curate page's long work: scoring mended summaries, and downloads.
import { byId, el } from "./dom.js";
import { saveFile } from "./downloads.js";
import { catchUp } from "./labelling.js";
import { ask, current, redraw, section, watch } from "./state.js";
import { startTwins } from "./twins.js";

let scoring = null;

// The server scores a few at a time, so the work stops when the page is left or the rule is taken back.
async function scoreMended() {
  const show = (text) => byId("mending-status").replaceChildren(el("progress", { "aria-label": "At work" }), text);
  show("Scoring the mended summaries…");
  let answer;
  do {
    answer = await ask("mend");
    if (!answer) break;
    for (const name of ["cutting-state", "mending-state"]) redraw(name);
    show(`Scoring the mended summaries: ${answer.left.toLocaleString("en")} to go.`);
  } while (answer.left && section() === "curate");
  byId("mending-status").replaceChildren();
  scoring = null;
}

function scoreIfWaiting() {
  if (byId("mending").querySelector("[data-waiting]")) scoring ??= scoreMended();
}

async function download(part) {
  const status = byId("export-status");
  if (scoring && !["recipe", "labels"].includes(part)) {
    status.textContent = "The download starts when the mended summaries are scored.";
    await scoring;
  }
  status.textContent = "Writing…";
  const file = await ask(`export/${part}/${current().format ?? "jsonl"}`);
  await catchUp();
  status.textContent = file ? [`Downloaded ${file.name}.`, ...file.remarks].join(" ") : "";
  if (file) saveFile(file.name, file.content);
}

function showCommand({ format = "jsonl", with_scores, with_reasons }) {
  const ending = /^[a-z]+$/.test(format) ? format : "jsonl"; // it comes from the address, and goes to a shell
  const words = [byId("command").dataset.start, `-o kept.${ending} --dropped dropped.${ending}`];
  if (with_scores) words.push("--with-scores");
  if (with_reasons) words.push("--with-reasons");
  byId("command").textContent = words.join(" ");
}

export function startCurating() {
  startTwins();
  watch(["share"], ({ share = 100 }) => byId("share-shown").replaceChildren(`${share}%`));
  watch(["format", "with_scores", "with_reasons"], showCommand);
  watch(["section"], () => section() === "curate" && scoreIfWaiting());
  new MutationObserver(scoreIfWaiting).observe(byId("mending"), {
    subtree: true,
    childList: true,
    attributeFilter: ["data-waiting"],
  });
  byId("curate").addEventListener("click", ({ target }) => target.dataset.export && download(target.dataset.export));
}
