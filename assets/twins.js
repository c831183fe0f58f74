// Under the open example's name: links to the examples that have the same source or nearly.
import { byId, el } from "./dom.js";
import { openExample } from "./example.js";
import { current, put } from "./state.js";

function link({ row, id, apart }) {
  const opens = [put(["open"], [row, current().open?.[1]])];
  const leak = apart.length ? el("bdi", { class: "leak" }, `in ${apart.join(", ")}`) : [];
  return el("span", {}, el("button", { class: "btn btn-link", "data-do": opens }, el("bdi", {}, id)), leak);
}

export function startTwins() {
  const line = el("p", { id: "twins", hidden: true });
  byId("comparison-top").after(line);
  openExample.onChange(() => {
    const twins = openExample.data?.twins;
    line.hidden = !twins;
    if (!twins) return;
    const more = twins.more ? [`and ${twins.more.toLocaleString("en")} more`] : [];
    line.replaceChildren("Same source, or nearly:", ...twins.listed.map(link), ...more);
  });
}
