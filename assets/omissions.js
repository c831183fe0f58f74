// What a summary leaves out: of the source's key sentences, of the reference's claims, and beside another summary.
import { el } from "./dom.js";
import { targetOf } from "./passage.js";
import { roundedDown } from "./scores.js";
import { setup } from "./state.js";

const CLEAR_GAP = 0.15; // two summaries nearer than this convey a sentence alike, even with the line between them
const NOTHING = { start: 0, end: 0 }; // of the summary, to light

export const isMissed = ({ conveyed }) => conveyed < setup.line;

// Each claim of the reference gets its verdict at its end, drawn by CSS so that the text stays as it was written.
export function markOmissions(links, target) {
  for (const sentence of links.missed) target.mark(targetOf(sentence), "missed");
  for (const claim of links.recalled) {
    const verdict = `${isMissed(claim) ? "✕" : "✓"} ${roundedDown(claim.conveyed)}`;
    target.nodesIn(targetOf(claim)).at(-1).dataset.conveyed = verdict;
  }
}

// Beside the source's heading. Each click goes on to the next sentence that is missed.
export function missedButton({ summary, links }, onClaim) {
  if (!links.missed.length) return null;
  const count = summary.key_sentences.length;
  const attributes = {
    class: "claim absent",
    id: "next-missed",
    "data-tip": "Click to go to the next one.",
    onclick: () => onClaim({ ...NOTHING, found: links.missed.map(targetOf) }, { pin: true }),
  };
  return el("button", attributes, `${links.missed.length} of ${count} key sentence${count > 1 ? "s" : ""} missed`);
}

// Under a summary that is held against the reference: a button for each of the reference's claims.
export function recalledButtons({ links }, onClaim) {
  const button = (claim, i, all) => {
    const missed = isMissed(claim);
    const shown = { ...(missed ? NOTHING : claim), found: [targetOf(claim)] };
    const show = () => onClaim(shown, { pin: false });
    const attributes = {
      class: `claim ${missed ? "absent" : "supported"}`,
      "data-tip": `How far this summary conveys this claim of the reference: ${roundedDown(claim.conveyed)}.`,
      onpointerenter: show,
      onfocus: show,
      onclick: () => onClaim(shown, { pin: true }),
    };
    const number = all.length > 1 && el("small", {}, i + 1);
    return el("button", attributes, number, el("b", {}, missed ? "✕" : "✓"), missed ? "missed" : "conveyed");
  };
  return links?.recalled.length ? el("div", { class: "claims" }, links.recalled.map(button)) : null;
}

// In Diff: the key sentences of the source that only one of two summaries conveys.
export function coveredAndDropped(source, chosen, other) {
  if (!chosen.key_sentences || !other.key_sentences) return null;
  const characters = Array.from(source);
  const onlyIn = (one, another) =>
    one.key_sentences.filter((own) => {
      const theirs = another.key_sentences.find(({ target_start }) => target_start === own.target_start);
      return theirs && !isMissed(own) && isMissed(theirs) && own.conveyed - theirs.conveyed >= CLEAR_GAP;
    });
  const quoted = (own) => el("li", { dir: "auto" }, characters.slice(own.target_start, own.target_end).join(""));
  const list = (kind, title, sentences) =>
    sentences.length > 0 && el("div", { class: kind }, el("h4", {}, title), el("ul", {}, sentences.map(quoted)));
  const lists = [
    list("covered", "Covers from the source, unlike the chosen one", onlyIn(other, chosen)),
    list("dropped", "Drops from the source, unlike the chosen one", onlyIn(chosen, other)),
  ].filter(Boolean);
  const alike = el("p", { class: "lack" }, "Both cover the same key sentences of the source.");
  return el("div", { class: "omissions" }, lists.length ? lists : alike);
}
