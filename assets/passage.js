// A text as it was written, cut into spans wherever a mark or a link starts or ends.
// Offsets count code points, as Python does; only the slicing here knows about UTF-16.
import { el } from "./dom.js";

const pieces = new WeakMap();

export const pieceOf = (node) => pieces.get(node);
export const overlap = (a, b) => a.start < b.end && b.start < a.end;
export const targetOf = (link) => ({ start: link.target_start, end: link.target_end });

// The number, from 1, of the passage that holds the best evidence for a supported claim. Null without passages.
export function supportingPassage(parts, evidence, claim) {
  const link =
    claim.verdict === "supported" &&
    parts?.[0]?.kind === "passage" &&
    evidence.find(({ start }) => start === claim.start);
  return link ? parts.findLastIndex(({ start }) => start <= link.target_start) + 1 : null;
}

// What the systems were asked. A long one is folded, so that the source stays in view.
export function instructionNode(instruction) {
  if (!instruction) return [];
  return el(
    "details",
    { class: "instruction", open: instruction.length <= 300 ? "" : null },
    el("summary", {}, "Instruction, not part of the source"),
    el("p", { dir: "auto" }, instruction),
  );
}

export class Passage {
  // `parts` are the passages or the turns of a source. Each gets a box of its own.
  constructor(text, ranges, parts) {
    parts ??= [];
    this.characters = /[\ud800-\udbff]/.test(text) ? Array.from(text) : text;
    this.node = el("div", { class: "passage" });
    this.pieces = [];
    const cuts = new Set([this.characters.length]);
    for (const { start, end } of ranges) cuts.add(start).add(end);
    for (const { body } of parts) cuts.add(body);
    for (let at = this.characters.indexOf("\n"); at >= 0; at = this.characters.indexOf("\n", at + 1)) cuts.add(at + 1);

    let start = 0;
    let line = null;
    let box = this.node;
    let opened = 0;
    for (const end of Uint32Array.from(cuts).sort()) {
      if (end === start) continue;
      const node = document.createElement("span");
      const piece = { start, end, node, passage: this };
      const written = this.textOf(piece);
      node.textContent = written;
      const endsLine = written.endsWith("\n");
      while (parts[opened]?.start <= start) {
        const { kind } = parts[opened++];
        box = this.node.appendChild(el("div", { class: `source-${kind}`, "data-number": opened }));
      }
      if (start < parts[opened - 1]?.body) node.classList.add("part-label");
      line ??= box.appendChild(el("p", { dir: "auto", class: endsLine && !written.trim() ? "blank" : null }));
      line.append(node);
      if (endsLine) line = null;
      pieces.set(node, piece);
      this.pieces.push(piece);
      start = end;
    }
  }

  textOf({ start, end }) {
    const part = this.characters.slice(start, end);
    return typeof part === "string" ? part : part.join("");
  }

  nodesIn({ start, end }) {
    let [low, high] = [0, this.pieces.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.pieces[middle].end <= start) low = middle + 1;
      else high = middle;
    }
    const nodes = [];
    for (let i = low; this.pieces[i]?.start < end; i++) nodes.push(this.pieces[i].node);
    return nodes;
  }

  // `variables` are CSS custom properties, such as a colour or a strength.
  mark(range, kind, variables = {}) {
    const nodes = this.nodesIn(range);
    for (const node of nodes) {
      node.classList.add(kind);
      for (const [name, value] of Object.entries(variables)) node.style.setProperty(`--${name}`, value);
    }
    return nodes;
  }
}
