// One summary in the comparison: its quadrant and scores, its text, and the verdict on each claim.
import { el } from "./dom.js";
import { supportingPassage } from "./passage.js";
import { quadrantBadge, roundedDown, scoreList } from "./scores.js";
import { isQueue, section, setup, toggle } from "./state.js";

const VERDICTS = {
  supported: ["✓", "supported", "The evidence supports this sentence."],
  absent: ["?", "not in source", "The source does not say this."],
  contradicted: ["✕", "contradicted", "The source says otherwise."],
};

function keyScores(against) {
  if (against === "reference")
    return ["reference_recall", "rouge1", "rougeL", setup.credit === "BERTScore" ? "bertscore_f" : "embedding_f"];
  return setup.hasSupport ? ["lexical", "semantic", "completeness"] : ["lexical", "coverage", "density"];
}

export function cardNode(card, body, { isChosen, isFolded, against, onChoose, onClaim }) {
  const { system, quadrant, values, flags } = card.summary;
  const name = isQueue() && section() === "systems" ? "Summary" : system;
  const head = el(
    "div",
    { class: "line" },
    el(
      "button",
      { class: "name", id: `choose-${card.summary.key}`, "aria-pressed": isChosen, onclick: () => onChoose(system) },
      el("bdi", {}, name),
    ),
    quadrantBadge(quadrant),
    el("span", { class: "scores" }, scoreList(card.summary, keyScores(against))),
    el("button", {
      class: "btn icon fold",
      id: `fold-${card.summary.key}`,
      "aria-expanded": !isFolded,
      "aria-label": `Show ${name}`,
      "data-do": [toggle(["folded"], system)],
    }),
  );
  const checked = (claim, i, all) => {
    const passage = supportingPassage(card.parts, card.links.evidence, claim);
    return claimButton(claim, all.length > 1 && i + 1, checkerTip(claim), onClaim, passage && ` by passage ${passage}`);
  };
  const claims = card.links?.evidence.length ? card.summary.claims.map(checked) : [];
  const notes = flags.map((flag) => el("span", { class: "flag", "data-tip": setup.meanings[flag] }, flag));
  const { faithful = null, decision, note, correction } = card.summary.label ?? {};
  const said = [faithful !== null && (faithful ? "faithful" : "unfaithful"), decision, note && `“${note}”`]
    .filter(Boolean)
    .map((text) => el("bdi", { class: "said" }, text));
  const corrected = correction && el("p", { class: "correction", dir: "auto" }, el("b", {}, "Corrected: "), correction);
  const foot = el("div", { class: "claims" }, claims, notes, said);
  const everyScore =
    isChosen &&
    el(
      "details",
      {},
      el("summary", {}, "All scores"),
      el("div", { class: "all-scores" }, scoreList(card.summary, Object.keys(values))),
    );
  return el(
    "article",
    { class: `card ${quadrant ?? ""} ${isChosen ? "chosen" : ""}`, "data-system": system },
    head,
    isFolded ? [] : [body, corrected, foot, against === "source" && verdictNode(card.summary, onClaim), everyScore],
  );
}

function claimButton(claim, number, tip, onClaim, more) {
  const [sign, label] = VERDICTS[claim.verdict];
  const show = () => onClaim(claim, { pin: false });
  const attributes = {
    class: `claim ${claim.verdict}`,
    "data-tip": tip,
    onpointerenter: show,
    onfocus: show,
    onclick: () => onClaim(claim, { pin: true }),
  };
  return el("button", attributes, number && el("small", {}, number), el("b", {}, sign), label + (more ?? ""));
}

const checkerTip = (claim) =>
  `${VERDICTS[claim.verdict][2]} Support ${roundedDown(claim.support)}. Click to go to its evidence.`;

const isMisquoted = (claim) => claim.quotation && !claim.found.length;

function judgeTip(claim) {
  if (isMisquoted(claim)) return `${claim.reason} It quotes “${claim.quotation}”, which is not in the source.`;
  return claim.found.length ? `${claim.reason} Click to go to its quotation.` : claim.reason;
}

// A judge's second opinion. Its reasons are written out where it objects, or quotes what is not there.
function verdictNode({ verdict, label }, onClaim) {
  if (!verdict) return null;
  const { faithful, model, fault, claims } = verdict;
  const isOutranked = faithful !== null && label?.faithful === !faithful;
  const overall = faithful === null ? `not judged (${fault})` : faithful ? "faithful" : "unfaithful";
  const number = (i) => claims.length > 1 && i + 1;
  const reason = (claim, i) =>
    (claim.verdict !== "supported" || isMisquoted(claim)) &&
    el(
      "p",
      { dir: "auto" },
      number(i) && el("b", {}, `${i + 1}. `),
      claim.reason,
      isMisquoted(claim) && el("i", {}, " Its quotation is not in the source."),
    );
  return el(
    "div",
    { class: "judged" },
    el(
      "div",
      { class: "claims" },
      el(
        "span",
        {},
        "Judge ",
        el("bdi", {}, model),
        ": ",
        el("b", { class: isOutranked ? "outranked" : null }, overall),
        isOutranked && " (the label outranks it)",
      ),
      claims.map((claim, i) => claimButton(claim, number(i), judgeTip(claim), onClaim)),
    ),
    claims.map(reason),
  );
}
