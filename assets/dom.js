// Children that are strings become text nodes, so no user's text is ever read as HTML.
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, typeof value === "object" ? JSON.stringify(value) : value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const byId = (id) => document.getElementById(id);

// A browser may deny storage to a page in a notebook's frame. What is put there then lasts as long as the page.
export function storage(kind) {
  try {
    return window[kind];
  } catch {
    return {};
  }
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// Follows a pointer from its press until it is let go.
export function drag(event, onMove, onEnd = () => {}) {
  const stop = new AbortController();
  const finish = (last) => {
    stop.abort();
    if (last.type === "pointerup") onEnd(last);
  };
  addEventListener("pointermove", onMove, { signal: stop.signal });
  addEventListener("pointerup", finish, { signal: stop.signal });
  addEventListener("pointercancel", finish, { signal: stop.signal });
  event.preventDefault();
}
