// Saves a chart for a paper: black on white, of one size whatever the window, with vector points and a legend.
import { el } from "./dom.js";

const SIZE = { width: 640, height: 440 }; // CSS pixels: 17 cm wide, as a page's text is
const PNG_SCALE = 4; // 384 dots an inch at that width
const FONT = { family: "Helvetica, Arial, sans-serif", size: 13, color: "#111" };

export function saveFile(name, content) {
  const href = URL.createObjectURL(content);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// `layout.meta.paper` has what the page shows beside the chart: more `data` (a legend's entries) and `layout`.
function forPaper({ data, layout }) {
  const own = layout.meta?.paper ?? {};
  const axes = Object.entries(layout)
    .filter(([name]) => /^[xy]axis\d*$/.test(name))
    .map(([name, axis]) => [
      name,
      { ...axis, automargin: true, showline: true, linecolor: FONT.color, ticks: "outside" },
    ]);
  const vectors = data.map((trace) => (trace.type === "scattergl" ? { ...trace, type: "scatter" } : trace));
  const colours = { paper_bgcolor: "#fff", plot_bgcolor: "#fff", font: FONT };
  return {
    data: [...vectors, ...(own.data ?? [])],
    layout: { ...layout, ...Object.fromEntries(axes), ...colours, autosize: false, ...SIZE, ...own.layout },
  };
}

async function saveChart(group, format) {
  const { name, paper } = group.dataset;
  const figure = forPaper(paper ? JSON.parse(paper) : group.parentNode.querySelector(".js-plotly-plot"));
  const { width, height } = figure.layout;
  const scale = format === "png" ? PNG_SCALE : 1;
  const image = await window.Plotly.toImage(figure, { format, width, height, scale, imageDataOnly: true });
  const bytes = format === "png" ? Uint8Array.from(atob(image), (character) => character.charCodeAt(0)) : image;
  saveFile(`${name}.${format}`, new Blob([bytes]));
}

export function startDownloads() {
  addEventListener("click", ({ target }) => target.dataset?.save && saveChart(target.parentNode, target.dataset.save));
}
