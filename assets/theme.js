// Follows the system's theme until the user picks one.
import { byId, storage } from "./dom.js";

const system = matchMedia("(prefers-color-scheme: dark)");

export const systemTheme = () => (system.matches ? "dark" : "light");

export function startTheme() {
  const saved = storage("localStorage");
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
