// The whole source at a glance, with every annotation. A press or a drag scrolls there.
import { drag, el } from "./dom.js";

export class Minimap {
  constructor(scroller, passage) {
    Object.assign(this, { scroller, passage, boxes: new Map() });
    this.canvas = el("canvas");
    this.window = el("div", { class: "window" });
    this.node = el("div", { class: "minimap", "aria-hidden": "true" }, this.canvas, this.window);
    this.node.addEventListener("pointerdown", (event) => {
      this.scrollTo(event);
      drag(event, (move) => this.scrollTo(move));
    });
    scroller.addEventListener("scroll", () => this.placeWindow());
    // This also gives the first drawing, once the text has been laid out.
    this.observer = new ResizeObserver(() => {
      this.boxes.clear();
      this.draw();
    });
    this.observer.observe(scroller);
  }

  scrollTo({ clientY }) {
    const { top, height } = this.node.getBoundingClientRect();
    this.scroller.scrollTo({
      top: ((clientY - top) / height) * this.scroller.scrollHeight - this.scroller.clientHeight / 2,
      behavior: "instant",
    });
  }

  placeWindow() {
    const { scrollTop, scrollHeight, clientHeight } = this.scroller;
    Object.assign(this.window.style, {
      top: `${(scrollTop / scrollHeight) * 100}%`,
      height: `${(clientHeight / scrollHeight) * 100}%`,
    });
  }

  // An element's lines, as shares of the scrolled area.
  boxesOf(node) {
    if (!this.boxes.has(node)) {
      const { scrollTop, scrollHeight } = this.scroller;
      const [top, text] = [this.scroller.getBoundingClientRect().top, this.passage.node.getBoundingClientRect()];
      const shares = (box) => [
        (box.left - text.left) / text.width,
        (box.top - top + scrollTop) / scrollHeight,
        box.width / text.width,
        box.height / scrollHeight,
      ];
      this.boxes.set(node, [...node.getClientRects()].map(shares));
    }
    return this.boxes.get(node);
  }

  draw() {
    const [width, height] = [this.node.clientWidth * devicePixelRatio, this.node.clientHeight * devicePixelRatio];
    const style = getComputedStyle(this.node);
    const colour = (name) => style.getPropertyValue(name);
    const all = (selector) => [...this.passage.node.querySelectorAll(selector)];
    const sentenceColour = (node) => colour(node.style.getPropertyValue("--sentence").slice("var(".length, -1));
    const layers = [
      ...all("p:not(.blank)").map((node) => [node, colour("--sunken"), 1, 0]),
      ...all(".missed").map((node) => [node, colour("--caution-ground"), 1, 2]),
      ...all(".matched").map((node) => [node, colour("--muted"), 0.25, 2]),
      ...all(".copied").map((node) => [node, sentenceColour(node), 0.25, 2]),
      ...all(".lit, .shaded, .evidence, .attended").map((node) => [node, colour("--beacon"), 0.7, 4]),
    ].map(([node, ...look]) => [this.boxesOf(node), ...look]);

    Object.assign(this.canvas, { width, height });
    const pen = this.canvas.getContext("2d");
    for (const [boxes, fill, thickness, least] of layers) {
      pen.fillStyle = fill;
      for (const [x, y, w, h] of boxes) {
        pen.fillRect(
          x * width,
          (y + (h * (1 - thickness)) / 2) * height,
          Math.max(w * width, least * 1.5),
          Math.max(h * height * thickness, least),
        );
      }
    }
    this.placeWindow();
  }
}
