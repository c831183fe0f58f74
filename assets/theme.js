// Follows the system's theme until the user picks one.
import { byId } from "./dom.js";

const system = matchMedia("(prefers-color-scheme: dark)");

export const systemTheme = () => (system.matches ? "dark" : "light");

// A browser may deny storage to a page in a notebook's frame. The choice then lasts as long as the page.
function storage() {
  try {
    return localStorage;
  } catch {
    return {};
  }
}

export function startTheme() {
  const saved = storage();
  const root = document.documentElement;
  const apply = () => {
    root.dataset.theme = saved.theme ?? systemTheme();
    dispatchEvent(new Event("themechange"));
  };
  system.addEventListener("change", apply);
  byId("theme").addEventListener("click", () => {
    saved.theme = root.dataset.theme === "dark" ? "light" : "dark";
    apply();
  });
  apply();
}
