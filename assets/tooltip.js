// One tooltip for the whole page. Any element gets it with data-tip, by pointer or by keyboard.
import { clamp, el } from "./dom.js";

const tooltip = el("div", { id: "tooltip", role: "tooltip", hidden: "" });
let owner = null;

// `box` is what the tooltip must not cover.
export function showTip(box, ...content) {
  tooltip.replaceChildren(...content);
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const below = box.bottom + 8;
  tooltip.style.left = `${clamp(box.left - 8, 6, innerWidth - width - 6)}px`;
  tooltip.style.top = `${below + height < innerHeight ? below : Math.max(6, box.top - height - 8)}px`;
}

export function hideTip() {
  tooltip.hidden = true;
  owner = null;
}

export function startTooltips() {
  document.querySelector("main").append(tooltip);
  const enter = ({ target, type }) => {
    const found = target.closest?.("[data-tip]");
    if (found && (type === "pointerover" || target.matches(":focus-visible"))) {
      showTip(found.getBoundingClientRect(), found.dataset.tip);
      owner = found;
    } else if (owner) hideTip();
  };
  addEventListener("pointerover", enter);
  addEventListener("focusin", enter);
  addEventListener("pointerdown", hideTip);
  addEventListener("keydown", ({ key }) => key === "Escape" && hideTip());
}
