// The view: one flat object, kept in the URL. Controls change it; the server's views and the scripts watch it.
export const setup = {};

let state = {};
let isReporting = false;
const watchers = [];

// `isLost` is set by any request that gets no answer.
export const connection = { isLost: false };

export const current = () => state;
export const put = (path, value = null) => ["put", path, value];
export const toggle = (path, value) => ["toggle", path, value];
export const setProps = (id, props) => window.dash_clientside.set_props(id, props);

const pick = (from, fields) =>
  Object.fromEntries(fields.filter((name) => name in from).map((name) => [name, from[name]]));
const differ = (a, b, fields) => JSON.stringify(pick(a, fields)) !== JSON.stringify(pick(b, fields));

// Calls back once at the start, and whenever one of the fields changes.
export function watch(fields, callback) {
  watchers.push({ fields, callback, seen: null });
}

export function change(changes, { replace = false } = {}) {
  const next = changes.reduce((view, [action, path, value]) => applied(view, action, path, value), state);
  if (differ(state, next, setup.tableOrder)) delete next.page;
  // A filter on a pair of systems does not outlive the pair.
  const isPairGone = next.systems && next.transition?.systems?.some((name) => !next.systems.includes(name));
  if ((next.section === "systems" && isPairGone) || differ(state, next, ["first", "second"])) delete next.transition;
  if (differ(state, next, ["x", "y"])) delete next.zoom;
  if (next.section === "try" && state.section !== "try") delete next.against; // its verdicts are against the source
  if (address(next) === address(state)) return;
  // The queue on Systems is blind, and `open` names the system.
  const { open: _, ...blind } = next;
  const shown = next.queue === true && next.section === "systems" ? blind : next;
  history[replace ? "replaceState" : "pushState"](null, "", address(shown));
  adopt(next);
}

// A copy with one change made. What becomes empty is taken out, which keeps addresses short.
function applied(from, action, [name, ...deeper], value) {
  const old = Object.hasOwn(from, name) ? from[name] : undefined;
  if (deeper.length) value = applied(old ?? {}, action, deeper, value);
  else if (action === "toggle")
    value = old?.includes(value) ? old.filter((item) => item !== value) : [...(old ?? []), value];
  const next = { ...from, [name]: value };
  if (value === null || (typeof value === "object" && !Object.keys(value).length)) delete next[name];
  return next;
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function address(view) {
  const written = Object.entries(view).map(([name, value]) => [
    name,
    parsed(value) === value && typeof value === "string" ? value : JSON.stringify(value),
  ]);
  return location.pathname + (written.length ? `?${new URLSearchParams(written)}` : "");
}

function adopt(next) {
  state = next;
  clearReport();
  setProps("view", { data: state });
  for (const watcher of watchers) {
    if (watcher.seen && !differ(watcher.seen, state, watcher.fields)) continue;
    watcher.seen = state;
    watcher.callback(state);
  }
}

export function clearReport() {
  if (isReporting) setProps("problem", { is_open: false });
  isReporting = false;
}

export function report(message) {
  setProps("problem-text", { children: message });
  setProps("problem", { is_open: true });
  isReporting = true;
}

// Sends the view, and more, to one of the routes in dashboard/routes.py.
export async function post(route, more = {}, { keepalive = false } = {}) {
  try {
    const options = {
      method: "POST",
      keepalive,
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ ...state, ...more }),
    };
    const response = await fetch(`api/${route}`, options);
    if (response.headers.has("X-File"))
      return { ...JSON.parse(response.headers.get("X-File")), content: await response.blob() };
    return response.ok ? await response.json() : { error: "The server could not do that. Its terminal may say why." };
  } catch {
    connection.isLost = true;
    return { error: "The server does not answer. Is summlens still running?" };
  }
}

// The same, but a failure is shown at the top of the page, and gives null.
export async function ask(route, more) {
  const answer = await post(route, more);
  if (answer.error) report(answer.error);
  return answer.error ? null : answer;
}

export const section = () =>
  Object.hasOwn(setup.pages ?? {}, state.section) ? state.section : Object.keys(setup.pages ?? {})[0];

export const isQueue = () => state.queue === true && ["curate", "systems"].includes(section());

let drawings = 0;
const webgl = Boolean(document.createElement("canvas").getContext("webgl"));

// Has the server draw one of its views, if that is on the open page. The count makes each request a new one to Dash.
export function redraw(name) {
  const view = setup.views[name];
  if ([null, section()].includes(view.section))
    setProps(name, { data: { ...pick(state, view.fields), drawing: ++drawings, webgl } });
}

export function startState() {
  for (const [name, { fields }] of Object.entries(setup.views)) watch(fields, () => redraw(name));
  const fromAddress = () =>
    adopt(Object.fromEntries([...new URLSearchParams(location.search)].map(([name, text]) => [name, parsed(text)])));
  addEventListener("popstate", fromAddress);
  addEventListener("click", ({ target }) => {
    const control = target.closest("[data-do]");
    if (control) change(JSON.parse(control.dataset.do));
  });
  addEventListener("keydown", ({ key, target }) => key === "Enter" && target.matches("tr[data-do]") && target.click());
  addEventListener(
    "change",
    ({ target }) => target.dataset.field && change([put([target.dataset.field], target.value)]),
  );
  fromAddress();
}
