// Lets the keyboard do what the pointer does on a text. Each text is one stop for Tab, and the arrows go from word to word.
import { clamp } from "./dom.js";
import { pieceOf } from "./passage.js";

const STEPS = { ArrowRight: 1, ArrowLeft: -1, Home: -Infinity, End: Infinity };

export const isWord = (node) => /[\p{L}\p{N}]/u.test(node.textContent);

// `words` are the nodes of one passage that can be reached.
export function reachByKeyboard(passage, words, linking) {
  if (!words.length) return;
  let at = 0;
  let isReading = false; // a click also gives focus, and after one the arrows must go on stepping through summaries
  words[0].tabIndex = 0;

  passage.node.addEventListener("focusin", ({ target }) => {
    isReading = target.matches(":focus-visible");
    target.setAttribute("aria-describedby", "tooltip");
    if (isReading) linking.hover(pieceOf(target));
  });
  passage.node.addEventListener("keydown", (event) => {
    if (!isReading || event.altKey || event.metaKey || event.ctrlKey || event.shiftKey) return;
    if (event.key === "Enter") linking.follow(pieceOf(words[at]));
    if (event.key === "Escape") isReading = false;
    if (!Object.hasOwn(STEPS, event.key)) return;
    event.preventDefault();
    const before = words[at];
    at = clamp(at + STEPS[event.key], 0, words.length - 1);
    if (words[at] === before) return;
    words[at].tabIndex = 0;
    words[at].focus();
    before.removeAttribute("tabindex");
  });
}
