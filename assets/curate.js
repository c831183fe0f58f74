// The Curate page's slider and downloads.
import { byId, el } from "./dom.js";
import { catchUp } from "./labelling.js";
import { ask, change, isQueue, put, watch } from "./state.js";
import { step } from "./stepper.js";

function startSlider() {
  const slider = el("input", { type: "range", id: "share", min: 0, max: 100, oninput: () => change([put(["share"], Number(slider.value))], { replace: true }) });
  const shown = el("b");
  const balance = el("input", { type: "checkbox", onchange: () => change([put(["balanced"], balance.checked || null)]) });
  const tip = "Keep the same share within each band of copying, so that the data does not grow more extractive.";
  byId("cut-share").append(el("label", {}, "Keep the best supported", shown, slider), el("label", { "data-tip": tip }, balance, "Balanced"));
  watch(["share", "balanced"], ({ share = 100, balanced }) => {
    shown.textContent = `${(slider.value = share)}%`;
    balance.checked = balanced === true;
  });
}

async function download(part) {
  const status = byId("export-status");
  status.textContent = "Writing…";
  const file = await ask(`export/${part}/${byId("format").value}`);
  await catchUp();
  status.textContent = file ? [`Downloaded ${file.name}.`, ...file.remarks].join(" ") : "";
  if (!file) return;
  const href = URL.createObjectURL(file.content);
  el("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function startCurating() {
  startSlider();
  const showCommand = () => {
    const ending = byId("format").value;
    byId("command").textContent = `${byId("command").dataset.start} -o kept.${ending} --dropped dropped.${ending}`;
  };
  showCommand();
  byId("format").addEventListener("change", showCommand);
  byId("curate").addEventListener("click", ({ target }) => target.dataset.export && download(target.dataset.export));
  byId("audit").addEventListener("click", ({ target }) => {
    if (!target.dataset.deal) return;
    change([put(["queue"], true)]);
    step(0, "first");
  });
  watch(["queue", "section"], () => byId("comparison").classList.toggle("blind", isQueue()));
}
