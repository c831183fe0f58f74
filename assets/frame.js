// Shows the open page, and keeps it true to a store that grows and to a server that comes back.
import { byId } from "./dom.js";
import { reloadExample } from "./example.js";
import { clearReport, connection, facts, post, redraw, report, section, watch } from "./state.js";
import { refreshPlace } from "./stepper.js";

const POLL = 2000; // milliseconds
const ALL_COLUMNS = 12;

function showPage() {
  document.body.dataset.section = section();
  for (const name of Object.keys(facts.pages)) {
    const link = document.querySelector(`.to-${name}`);
    link.classList.toggle("active", name === section());
    link.ariaCurrent = name === section() ? "page" : null;
    byId(`${name}-column`).classList.toggle("d-none", name !== section());
  }
  byId("comparison-column").classList.toggle("d-none", facts.pages[section()] === ALL_COLUMNS);
}

async function poll() {
  const wasLost = connection.isLost;
  connection.isLost = false;
  const status = await post("status");
  if (status.error) {
    if (!wasLost) report(status.error);
    connection.isLost = true;
  } else if (
    wasLost ||
    Object.keys(status).some((name) => JSON.stringify(status[name]) !== JSON.stringify(facts[name]))
  ) {
    Object.assign(facts, status);
    if (wasLost) clearReport();
    for (const name of Object.keys(facts.views)) redraw(name);
    reloadExample();
    refreshPlace();
  }
}

async function keepPolling() {
  if (!document.hidden) await poll();
  setTimeout(keepPolling, POLL);
}

// In a narrow window the comparison lies below the page, where a click would seem to have done nothing.
export function revealComparison() {
  if (byId("comparison").getBoundingClientRect().top > innerHeight / 2) byId("comparison").scrollIntoView();
}

export function startFrame() {
  watch(["section"], showPage);
  addEventListener("click", ({ target }) => target.closest("tr[data-key]") && revealComparison());
  setTimeout(keepPolling, POLL);
}
