// Hovering a word, a span or a claim lights what answers to it in the other text; clicking scrolls there.
import { el } from "./dom.js";
import { overlap, pieceOf, targetOf } from "./passage.js";
import { roundedDown } from "./scores.js";
import { setup } from "./state.js";
import { hideTip, showTip } from "./tooltip.js";

const linkings = new WeakMap(); // by their root

addEventListener("keydown", ({ key }) => {
  if (key === "Escape") for (const root of document.querySelectorAll(".panes")) linkings.get(root)?.clear();
});

export class Linking {
  // `cards` are the listed summaries, `chosen` the one that the target is annotated for.
  constructor(root, target, cards, chosen, onLight) {
    Object.assign(this, { root, target, cards, chosen, onLight, lit: [], pinned: null, visits: 0 });
    root.addEventListener(
      "pointerover",
      (event) => event.target.closest(".claim") || this.hover(pieceOf(event.target)),
    );
    root.addEventListener("pointerleave", () => this.hover(null));
    root.addEventListener("focusout", () => this.hover(null));
    linkings.set(root, this);
  }

  clear() {
    this.pinned = null;
    this.hover(null);
  }

  // The links that touch a piece, from whichever side it is on.
  linksAt(piece) {
    const inTarget = piece?.passage === this.target;
    const card = inTarget ? this.chosen : this.cards.find(({ passage }) => passage === piece?.passage);
    if (!piece || !card?.links) return null;
    const touching = (link) => overlap(inTarget ? targetOf(link) : link, piece);
    const showsAttention = !inTarget && card.links.attention.length > 0; // it takes the place of the other links
    const attention = showsAttention ? card.links.attention.filter(touching) : [];
    const [copied, matches] = [card.links.copied, card.links.matches].map((links) =>
      showsAttention ? [] : links.filter(touching),
    );
    return { card, inTarget, copied, matches, attention };
  }

  hover(piece) {
    const found = this.linksAt(piece);
    if (!found) {
      if (this.showsTip) hideTip();
      this.showsTip = false;
      return this.light(this.pinned ?? []);
    }
    const { card, inTarget, copied, matches, attention } = found;
    const lights = [
      ...attention.flatMap((link) => [
        [this.target, targetOf(link), "attended", { weight: link.weight / attention[0].weight }],
        [card.passage, link, "attended", { weight: 1 }],
      ]),
      ...matches.flatMap((match) => [
        [this.target, targetOf(match), "shaded", { similarity: Math.max(0, match.similarity) }],
        [card.passage, match, "shaded", { similarity: inTarget ? Math.max(0, match.similarity) : 1 }],
      ]),
      ...copied.flatMap((link) => [
        [this.target, targetOf(link), "lit"],
        [card.passage, link, "lit"],
      ]),
    ];
    this.light(lights.length ? lights : (this.pinned ?? []));
    const lines = inTarget ? this.aboutTargetWord(card, piece, matches) : this.aboutWord(card, piece);
    this.showsTip = lines.length > 0;
    if (this.showsTip) showTip(piece.node.getBoundingClientRect(), ...lines);
    else hideTip();
  }

  aboutWord({ summary, links }, piece) {
    const at = (list) => list?.find((range) => overlap(range, piece));
    const [best, credit, support] = [at(links.best), at(links.credit), at(summary.words)?.support];
    const attended = at(links.attention);
    return [
      attended &&
        line(`Attended most to “${this.target.textOf(targetOf(attended))}”`, `${Math.round(attended.weight * 100)}%`),
      best && line(`Best match “${this.target.textOf(targetOf(best))}”`, roundedDown(best.similarity)),
      credit && line(`Adds to ${setup.credit} precision`, credit.credit.toFixed(3)),
      support != null &&
        links.evidence.length > 0 &&
        !this.root.closest(".blind") &&
        line("Support", roundedDown(support)),
    ].filter(Boolean);
  }

  aboutTargetWord({ links, passage }, piece, matches) {
    const best = matches.toSorted((a, b) => b.similarity - a.similarity)[0];
    const credit = links.targetCredit.find((range) => overlap(range, piece));
    return [
      best && line(`Matches “${passage.textOf(best)}”`, roundedDown(best.similarity)),
      credit && line(`Adds to ${setup.credit} recall`, credit.credit.toFixed(3)),
    ].filter(Boolean);
  }

  showClaim(card, claim, { pin = false } = {}) {
    const evidence = claim.found ?? card.links.evidence.filter((link) => link.start === claim.start).map(targetOf);
    const lights = [[card.passage, claim, "evidence"], ...evidence.map((range) => [this.target, range, "evidence"])];
    this.light(lights);
    if (!pin) return;
    this.pinned = lights;
    this.scrollTo(this.target, evidence);
  }

  // Each further click on a word goes on to its next match.
  follow(piece) {
    this.pinned = null;
    this.hover(piece);
    const found = this.linksAt(piece);
    if (!found) return;
    const links = found.copied.length ? found.copied : [...found.attention, ...found.matches];
    if (found.inTarget) this.scrollTo(found.card.passage, links);
    else this.scrollTo(this.target, links.map(targetOf));
  }

  scrollTo(passage, ranges) {
    if (!ranges.length) return;
    const identity = JSON.stringify(ranges);
    this.visits = identity === this.visited ? this.visits + 1 : 0;
    this.visited = identity;
    const node = passage.nodesIn(ranges[this.visits % ranges.length])[0];
    const scroller = node.closest(".scroller");
    const offset = node.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
    scroller.scrollBy({ top: offset - scroller.clientHeight / 3 });
  }

  light(lights) {
    if (!lights.length && !this.lit.length) return;
    for (const node of this.lit) node.classList.remove("lit", "shaded", "evidence", "attended");
    this.lit = lights.flatMap(([passage, ...mark]) => passage.mark(...mark));
    const involved = new Set(lights.map(([passage]) => passage));
    for (const passage of [this.target, ...this.cards.map((card) => card.passage)])
      passage.node.classList.toggle("dimmed", involved.has(passage));
    this.onLight();
  }
}

const line = (text, value) => el("div", { class: "pair" }, el("bdi", {}, text), el("b", {}, value));
