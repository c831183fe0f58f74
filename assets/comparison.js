// The open example: a target text beside its summaries.
import { cardNode } from "./card.js";
import { wordDiff } from "./diff.js";
import { byId, el } from "./dom.js";
import { openExample } from "./example.js";
import { annotate, linksOf, targetRanges } from "./layers.js";
import { Linking } from "./linking.js";
import { Minimap } from "./minimap.js";
import { Passage, pieceOf } from "./passage.js";
import { makeToolbar, SETTING_FIELDS, settings } from "./settings.js";
import { change, current, put, watch } from "./state.js";
import { stepper } from "./stepper.js";

const heading = el("div", { class: "heading" });
let toolbar;
let body = el("div");
let shown = {}; // the row, mode, scrollers, minimap and linking now on screen

export function startComparison() {
  toolbar = makeToolbar();
  byId("comparison").append(el("div", { class: "top" }, heading, stepper), toolbar.node, body);
  openExample.onChange(render);
  watch(SETTING_FIELDS, render);
  addEventListener("themechange", () => shown.minimap?.draw());
}

const lacking = (text) => el("p", { class: "lack" }, text);

function render() {
  const example = openExample.data;
  const now = settings();
  const before = shown;
  const focused = document.activeElement.id;
  const scrolled = before.scrollers?.map((scroller) => scroller.scrollTop);
  toolbar.update(now);
  before.minimap?.observer.disconnect();
  shown = {};
  heading.replaceChildren(...(example ? headingOf(example) : []));
  body.replaceWith((body = example ? panes(example, now) : el("div", { class: "empty" }, el("p", {}, "Click a point or a row to read it here."))));
  if (!example) return;

  const isSameRow = before.row === example.row;
  if (isSameRow && before.against === now.against) shown.scrollers.forEach((scroller, i) => scroller.scrollTo({ top: scrolled[i], behavior: "instant" }));
  if (!isSameRow || before.system !== shown.system) body.querySelector(".card.chosen")?.scrollIntoView({ block: "nearest", behavior: "instant" });
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

function headingOf({ id, metadata }) {
  const brief = Object.entries(metadata).filter(([, value]) => value && value.length <= 80);
  return [el("h2", {}, el("bdi", {}, id)), ...brief.map(([name, value]) => el("span", {}, `${name} `, el("bdi", {}, value)))];
}

// The text that the summaries are held against, and what to say when there is none.
function targetFor(example, chosen, against) {
  if (against === "source") return { name: "Source", text: example.document, lack: "This example has no source." };
  if (against === "diff") return { name: chosen.system, text: chosen.summary, lack: "This system has no summary here." };
  const index = chosen.reference ?? example.summaries.find(({ reference }) => reference !== null)?.reference ?? 0;
  const count = example.references.length;
  const name = count > 1 ? `Reference ${index + 1} of ${count}, the closest` : "Reference";
  return { name, index, text: example.references[index], lack: "This example has no reference." };
}

function panes(example, now) {
  const { against } = now;
  const chosen = example.summaries.find(({ system }) => system === current().open?.[1]) ?? example.summaries[0];
  const listed = example.summaries.filter(({ system }) => against !== "reference" || system !== "reference");
  const annotated = listed.includes(chosen) ? chosen : listed[0];
  const { name, index, text, lack } = targetFor(example, annotated ?? chosen, against);

  const cards = listed.map((summary) => {
    const isComparable = against === "source" || (against === "reference" && summary.reference === index);
    const links = isComparable ? linksOf(summary, now) : null;
    const ranges = links ? [...(summary.words ?? []), ...(summary.claims ?? []), ...links.facts, ...links.credit] : [];
    return { summary, links, passage: new Passage(summary.summary ?? "", ranges) };
  });
  const target = new Passage(text ?? "", cards.flatMap(({ links }) => (links ? targetRanges(links) : [])));
  const chosenCard = cards.find(({ summary }) => summary === annotated);
  for (const card of cards) if (card.links) annotate(card, card === chosenCard ? target : null);

  const cardNodes = cards.map((card) => {
    const { system, summary } = card.summary;
    const isDiffed = against === "diff" && card !== chosenCard && summary;
    const content = !summary?.trim() ? lacking("No summary.") : isDiffed ? wordDiff(text ?? "", summary) : card.passage.node;
    const onClaim = (claim, how) => shown.linking.showClaim(card, claim, how);
    return cardNode(card, content, { row: example.row, isChosen: card === chosenCard, isFolded: now.folded.includes(system), against, onClaim });
  });
  const scroller = (label, ...content) => el("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": label }, ...content);
  const scrollers = [
    scroller(name, el("h3", {}, el("bdi", {}, name)), text?.trim() ? target.node : lacking(lack)),
    scroller("Summaries", cardNodes.length ? cardNodes : lacking("There is no output to compare with the reference.")),
  ];
  const minimap = against === "source" && text?.trim() ? new Minimap(scrollers[0], target) : null;
  const node = el("div", { class: `panes against-${against} ${now.stacked ? "stacked" : ""} ${now.grey ? "grey" : ""}`, onclick: follow },
    el("div", { class: "target" }, scrollers[0], minimap?.node),
    el("div", { class: "summaries" }, scrollers[1]));
  const linking = new Linking(node, target, cards, chosenCard, () => minimap?.draw());
  shown = { row: example.row, system: chosen.system, against, scrollers, minimap, linking, cards };
  return node;
}

// A click in a summary chooses it, then goes to the match of the word that was clicked.
function follow({ target: node }) {
  if (node.closest("button, details") || !getSelection().isCollapsed) return;
  const system = node.closest(".card")?.dataset.system;
  let piece = pieceOf(node);
  if (system !== undefined && system !== shown.system) {
    change([put(["open"], [shown.row, system])]);
    const { passage } = shown.cards.find(({ summary }) => summary.system === system);
    piece &&= pieceOf(passage.nodesIn(piece)[0]);
  }
  shown.linking.follow(piece);
}
