// One example: a target text beside its summaries.
import { cardNode } from "./card.js";
import { wordDiff } from "./diff.js";
import { el } from "./dom.js";
import { annotate, linksOf, targetRanges } from "./layers.js";
import { Linking } from "./linking.js";
import { Minimap } from "./minimap.js";
import { coveredAndDropped, missedButton, recalledButtons } from "./omissions.js";
import { instructionNode, Passage, pieceOf } from "./passage.js";
import { isWord, reachByKeyboard } from "./words.js";

const lacking = (text) => el("p", { class: "lack" }, text);

// A passage in which the matches of the search are marked.
function searchable(text, ranges, searched = [], parts = null) {
  const passage = new Passage(text ?? "", [...ranges, ...searched], parts);
  for (const range of searched) passage.mark(range, "searched");
  return passage;
}

// The text that the summaries are held against, and what to say when there is none.
function targetFor(example, chosen, against) {
  if (against === "source") return { name: "Source", text: example.document, lack: "This example has no source." };
  if (against === "diff")
    return { name: chosen.system, text: chosen.summary, lack: "This system has no summary here." };
  const index = chosen.reference ?? example.summaries.find(({ reference }) => reference !== null)?.reference ?? 0;
  const count = example.references.length;
  const name = count > 1 ? `Reference ${index + 1} of ${count}, the closest` : "Reference";
  return { name, index, text: example.references[index], lack: "This example has no reference." };
}

// `onChoose` hears of a click in another summary, and gives the panes that show it.
export function makePanes(example, system, now, onChoose) {
  const { against } = now;
  const chosen = example.summaries.find((summary) => summary.system === system) ?? example.summaries[0];
  const listed = example.summaries.filter(({ system }) => against !== "reference" || system !== "reference");
  const annotated = listed.includes(chosen) ? chosen : listed[0];
  const { name, index, text, lack } = targetFor(example, annotated ?? chosen, against);

  const isSource = against === "source";
  const parts = isSource ? example.parts : null;
  const judged = (summary) => (isSource ? (summary.verdict?.claims ?? []) : []);

  const cards = listed.map((summary) => {
    const isComparable = against === "source" || (against === "reference" && summary.reference === index);
    const links = isComparable ? linksOf(summary, now) : null;
    const ranges = links
      ? [...(summary.words ?? []), ...(summary.claims ?? []), ...links.facts, ...links.credit, ...judged(summary)]
      : [];
    return { summary, links, parts, passage: searchable(summary.summary, ranges, summary.searched) };
  });
  const linked = cards.flatMap(({ links }) => (links ? targetRanges(links) : []));
  const quoted = listed.flatMap(judged).flatMap((claim) => claim.found);
  const target = searchable(text, [...linked, ...quoted], isSource ? example.searched : [], parts);
  const chosenCard = cards.find(({ summary }) => summary === annotated);
  for (const card of cards) if (card.links) annotate(card, card === chosenCard ? target : null);

  const cardNodes = cards.map((card) => {
    const { system, summary } = card.summary;
    const isDiffed = against === "diff" && card !== chosenCard && summary;
    const content = !summary?.trim()
      ? lacking("No summary.")
      : isDiffed
        ? wordDiff(text ?? "", summary)
        : card.passage.node;
    const onClaim = (claim, how) => linking.showClaim(card, claim, how);
    const omissions = isDiffed
      ? coveredAndDropped(example.document, chosen, card.summary)
      : recalledButtons(card, onClaim);
    return cardNode(card, el("div", {}, content, omissions), {
      isChosen: card === chosenCard,
      isFolded: now.folded.includes(system),
      against,
      onChoose,
      onClaim,
    });
  });
  const scroller = (label, ...content) =>
    el("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": label }, ...content);
  const scrollers = [
    scroller(
      name,
      el(
        "h3",
        {},
        el("bdi", {}, name),
        isSource && missedButton(chosenCard, (...how) => linking.showClaim(chosenCard, ...how)),
      ),
      isSource ? instructionNode(example.instruction) : [],
      text?.trim() ? target.node : lacking(lack),
    ),
    scroller("Summaries", cardNodes.length ? cardNodes : lacking("There is no output to compare with the reference.")),
  ];
  const minimap = against === "source" && text?.trim() ? new Minimap(scrollers[0], target) : null;
  const node = el(
    "div",
    { class: `panes against-${against} ${now.stacked ? "stacked" : ""} ${now.grey ? "grey" : ""}`, onclick: follow },
    el("div", { class: "target" }, scrollers[0], minimap?.node),
    el("div", { class: "summaries" }, scrollers[1]),
  );
  const linking = new Linking(node, target, cards, chosenCard, () => minimap?.draw());
  const nodesOf = ({ pieces }) => pieces.map((piece) => piece.node);
  reachByKeyboard(
    target,
    nodesOf(target).filter((word) => word.matches(".copied, .matched, .credit") && isWord(word)),
    linking,
  );
  for (const { links, passage } of cards) if (links) reachByKeyboard(passage, nodesOf(passage).filter(isWord), linking);
  const panes = {
    node,
    row: example.row,
    system: (annotated ?? chosen).system,
    against,
    scrollers,
    minimap,
    linking,
    cards,
  };

  // A click in a summary chooses it, then goes to the match of the word that was clicked.
  function follow({ target: clicked }) {
    if (clicked.closest("button, details") || !getSelection().isCollapsed) return;
    const own = clicked.closest(".card")?.dataset.system ?? chosen.system;
    const piece = pieceOf(clicked);
    if (own === chosen.system) return linking.follow(piece);
    const next = onChoose(own);
    const { passage } = next.cards.find(({ summary }) => summary.system === own);
    next.linking.follow(piece && pieceOf(passage.nodesIn(piece)[0]));
  }
  return panes;
}

// Puts new panes in the place of old ones, keeping the reader's place where the example is the same.
export function replacePanes(before, after) {
  const scrolled = before.scrollers?.map((scroller) => scroller.scrollTop);
  const focused = document.activeElement.id;
  const isSameRow = before.row === after.row;
  before.minimap?.observer.disconnect();
  before.node.replaceWith(after.node);
  if (isSameRow && before.against === after.against) {
    for (const [i, scroller] of (after.scrollers ?? []).entries())
      scroller.scrollTo({ top: scrolled[i], behavior: "instant" });
  }
  const match = after.node.querySelector(".target .searched");
  if (match && !(isSameRow && before.match === match.textContent)) {
    const [own, room] = [match, after.scrollers[0]].map((node) => node.getBoundingClientRect());
    if (own.bottom > room.bottom || own.top < room.top)
      after.scrollers[0].scrollBy({ top: own.top - room.top - room.height / 3, behavior: "instant" });
  }
  after.match = match?.textContent;
  const card = after.node.querySelector(".card.chosen");
  if (card && (!isSameRow || before.system !== after.system)) {
    const [own, room] = [card, after.scrollers[1]].map((node) => node.getBoundingClientRect());
    const by = Math.min(own.top - room.top, Math.max(0, own.bottom - room.bottom));
    after.scrollers[1].scrollBy({ top: by, behavior: "instant" });
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  return after;
}
