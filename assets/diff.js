// One output against another, word by word.
import { el } from "./dom.js";

const MAX_CELLS = 30_000_000;
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

// Each word or mark, with the space that follows it.
function words(text) {
  const found = [];
  for (const { segment } of segmenter.segment(text)) {
    if (!segment.trim() && found.length) found.at(-1).written += segment;
    else found.push({ key: segment.toLowerCase(), written: segment });
  }
  return found;
}

export function wordDiff(before, after) {
  const [a, b] = [words(before), words(after)];
  if (a.length * b.length > MAX_CELLS)
    return el("p", { class: "lack" }, "These two are too long to compare word by word.");
  const shared = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      shared[i][j] = a[i].key === b[j].key ? shared[i + 1][j + 1] + 1 : Math.max(shared[i + 1][j], shared[i][j + 1]);
    }
  }
  const runs = [];
  function add(tag, { written }) {
    if (runs.at(-1)?.[0] === tag) runs.at(-1)[1] += written;
    else runs.push([tag, written]);
  }
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    if (a[i]?.key === b[j]?.key) {
      add("span", b[j++]);
      i++;
    } else if (i < a.length && (j === b.length || shared[i + 1][j] >= shared[i][j + 1])) add("del", a[i++]);
    else add("ins", b[j++]);
  }
  return el(
    "div",
    { class: "passage" },
    el(
      "p",
      { dir: "auto" },
      runs.map(([tag, text]) => el(tag, {}, text)),
    ),
  );
}
