// What the comparison's settings make of a summary's stored alignments.
import { isMissed, markOmissions } from "./omissions.js";
import { targetOf } from "./passage.js";
import { setup } from "./state.js";

const SENTENCE_COLOURS = 6;
const SAYS_NOTHING = ["refusal", "empty_summary"];

// Each toggle is set in its layer's own style, which makes it the legend.
export const LAYERS = {
  copied: ["Copied", "Wording that the other text has too, coloured by summary sentence."],
  matched: ["Similar", "A word that is not copied, but close in meaning to one in the other text."],
  novel: ["Novel", "A word that the other text has in no form."],
  fact: ["Names, numbers", "A name, number or date that the other text lacks."],
  doubtful: ["Unsupported", "A word that the source probably does not support."],
  missed: ["Missed", "A key sentence of the source, or a claim of the reference, that the chosen summary leaves out."],
  attended: ["Attention", "Hover a word to see which source words the model attended to as it wrote it."],
  credit: ["Score credit", "The darker a word, the more it adds to the score against the reference."],
};

// The links and marks of one summary against `settings.against`, with the layers that are off left empty.
export function linksOf(summary, settings) {
  const { against, off, threshold, top } = settings;
  const layer = (name, list) => (off.includes(name) ? [] : (list ?? []));
  const stored = summary[`${against}_${settings.vectors === "static" ? "static_" : ""}matches`] ?? [];
  const ranks = new Map();
  const ranked = stored.map((match) => {
    ranks.set(match.start, (ranks.get(match.start) ?? 0) + 1);
    return { ...match, rank: ranks.get(match.start) };
  });
  const isSource = against === "source";
  return {
    copied: layer("copied", summary[`${against}_copied`]),
    matches: layer("matched", ranked).filter((match) => match.rank <= top && match.similarity >= threshold),
    best: ranked.filter((match) => match.rank === 1),
    novel: layer("novel", summary[`${against}_novel_words`]),
    facts: layer("fact", summary[`${against}_novel_facts`]),
    doubtful: layer("doubtful", isSource ? summary.words : []).filter(
      ({ support }) => support !== null && support < setup.line,
    ),
    evidence: isSource ? (summary.evidence ?? []) : [],
    missed: layer("missed", isSource ? summary.key_sentences : summary.reference_claims).filter(isMissed),
    recalled: isSource ? [] : (summary.reference_claims ?? []),
    attention: layer("attended", isSource ? summary.attention : []),
    credit: layer("credit", isSource ? [] : summary.precision_credit),
    targetCredit: layer("credit", isSource ? [] : summary.recall_credit),
  };
}

export const targetRanges = (links) => [
  ...[...links.copied, ...links.matches, ...links.evidence, ...links.attention, ...links.missed, ...links.recalled].map(
    targetOf,
  ),
  ...links.targetCredit,
];

// Marks a summary's own passage, and the target's too if it is given.
export function annotate({ summary, links, passage }, target) {
  const claims = summary.claims ?? [];
  const copiedNodes = new Set();
  for (const link of links.copied) {
    const sentence = claims.findLastIndex((claim) => claim.start <= link.start);
    const colour = { sentence: `var(--sentence-${sentence % SENTENCE_COLOURS})` };
    for (const node of passage.mark(link, "copied", colour)) copiedNodes.add(node);
    target?.mark(targetOf(link), "copied", colour);
  }
  for (const match of links.matches) {
    if (copiedNodes.has(passage.nodesIn(match)[0])) continue;
    passage.mark(match, "matched");
    target?.mark(targetOf(match), "matched");
  }
  markPassedOver(summary, passage);
  for (const word of summary.words ?? []) if (word.stop) passage.mark(word, "stop");
  for (const word of links.novel) passage.mark(word, "novel");
  for (const fact of links.facts) passage.mark(fact, "fact");
  for (const word of links.doubtful) passage.mark(word, "doubtful");
  markCredit(passage, links.credit);
  if (!target) return;
  markCredit(target, links.targetCredit);
  markOmissions(links, target);
}

// What was not read as part of a claim: all between the claims, and within them, any letter or digit that is in no word.
function markPassedOver({ claims, words, flags }, passage) {
  if (!words && !flags.some((flag) => SAYS_NOTHING.includes(flag))) return;
  const [inClaim, inWord] = [claims, words].map(
    (ranges) => new Set((ranges ?? []).flatMap((range) => passage.nodesIn(range))),
  );
  for (const { node } of passage.pieces) {
    if (!inWord.has(node) && (!inClaim.has(node) || /[\p{L}\p{N}*|]/u.test(node.textContent)))
      node.classList.add("passed");
  }
}

// Shades run from the text's least credit to its most, since raw similarities crowd into a narrow band.
function markCredit(passage, credits) {
  const values = credits.map(({ credit }) => credit);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  for (const word of credits)
    passage.mark(word, "credit", { credit: most - least > 1e-4 ? (word.credit - least) / (most - least) : 1 });
}
