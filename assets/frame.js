// Shows the open page, and keeps it true to a store that grows and to a server that comes back.
import { byId } from "./dom.js";
import { openExample, reloadExample } from "./example.js";
import { clearReport, connection, post, redraw, report, section, setup, watch } from "./state.js";
import { refreshPlace } from "./stepper.js";

const POLL = 2000; // milliseconds
const ALL_COLUMNS = 12;

let lastError;

function showPage() {
  document.body.dataset.section = section();
  for (const name of Object.keys(setup.pages)) {
    const link = document.querySelector(`.to-${name}`);
    link.classList.toggle("active", name === section());
    link.ariaCurrent = name === section() ? "page" : null;
    byId(`${name}-column`).classList.toggle("d-none", name !== section());
  }
  byId("comparison-column").classList.toggle("d-none", setup.pages[section()] === ALL_COLUMNS);
}

function drawAgain() {
  for (const name of Object.keys(setup.views)) redraw(name);
  refreshPlace();
}

async function poll() {
  const status = document.hidden ? null : await post("status");
  if (status?.error) {
    if (status.error !== lastError) report(status.error);
  } else if (status) {
    // The address holds the whole view, so nothing is lost.
    if (status.version !== setup.version) return location.reload();
    const isBack = connection.isLost || lastError;
    if (isBack) clearReport();
    if (isBack || status.shards !== setup.shards) {
      drawAgain();
      if (isBack || !openExample.summary) reloadExample();
    }
    connection.isLost = false;
    setup.shards = status.shards;
  }
  if (status) lastError = status.error;
  setTimeout(poll, POLL);
}

// In a narrow window the comparison lies below the page, where a click would seem to have done nothing.
export function revealComparison() {
  if (byId("comparison").getBoundingClientRect().top > innerHeight / 2) byId("comparison").scrollIntoView();
}

export function startFrame() {
  watch(["section"], showPage);
  byId("search").addEventListener("focus", () => post("prepare-search"));
  addEventListener("click", ({ target }) => target.closest("tr[data-key]") && revealComparison());
  // A radio button that kept the focus after a click would take the arrows and the label keys.
  addEventListener("click", ({ target }) => target.matches(".btn-check:not(:focus-visible)") && target.blur());
  setTimeout(poll, POLL);
}
