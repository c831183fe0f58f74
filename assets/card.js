// One summary in the comparison: its quadrant and scores, its text, and the verdict on each claim.
import { el } from "./dom.js";
import { quadrantBadge, roundedDown, scoreList } from "./scores.js";
import { facts, toggle } from "./state.js";

const VERDICTS = {
  supported: ["✓", "supported", "The evidence supports this sentence."],
  absent: ["?", "not in source", "The source does not say this."],
  contradicted: ["✕", "contradicted", "The source says otherwise."],
};

function keyScores(against) {
  if (against === "reference") return ["reference_recall", "rouge1", "rougeL", facts.credit === "BERTScore" ? "bertscore_f" : "embedding_f"];
  return facts.hasSupport ? ["lexical", "semantic", "completeness"] : ["lexical", "coverage", "density"];
}

export function cardNode(card, body, { isChosen, isFolded, against, onChoose, onClaim }) {
  const { system, quadrant, values, flags } = card.summary;
  const head = el("div", { class: "line" },
    el("button", { class: "name", id: `choose-${card.summary.key}`, "aria-pressed": isChosen, onclick: () => onChoose(system) }, el("bdi", {}, system)),
    quadrantBadge(quadrant),
    el("span", { class: "scores" }, scoreList(card.summary, keyScores(against))),
    el("button", { class: "btn icon fold", id: `fold-${card.summary.key}`, "aria-expanded": !isFolded, "aria-label": `Show ${system}`, "data-do": [toggle(["folded"], system)] }));
  const claims = card.links?.evidence.length ? card.summary.claims.map((claim, i, all) => claimButton(claim, all.length > 1 && i + 1, onClaim)) : [];
  const notes = flags.map((flag) => el("span", { class: "flag", "data-tip": facts.meanings[flag] }, flag));
  const { faithful = null, decision, note } = card.summary.label ?? {};
  const said = [faithful !== null && (faithful ? "faithful" : "unfaithful"), decision, note && `“${note}”`].filter(Boolean).map((text) => el("bdi", { class: "said" }, text));
  const foot = el("div", { class: "claims" }, claims, notes, said);
  const everyScore = isChosen && el("details", {}, el("summary", {}, "All scores"), el("div", { class: "all-scores" }, scoreList(card.summary, Object.keys(values))));
  return el("article", { class: `card ${quadrant ?? ""} ${isChosen ? "chosen" : ""}`, "data-system": system }, head, isFolded ? [] : [body, foot, everyScore]);
}

function claimButton(claim, number, onClaim) {
  const [sign, label, tip] = VERDICTS[claim.verdict];
  const show = () => onClaim(claim, { pin: false });
  const attributes = {
    class: `claim ${claim.verdict}`,
    "data-tip": `${tip} Support ${roundedDown(claim.support)}. Click to go to its evidence.`,
    onpointerenter: show,
    onfocus: show,
    onclick: () => onClaim(claim, { pin: true }),
  };
  return el("button", attributes, number && el("small", {}, number), el("b", {}, sign), label);
}
