// Follows the system's theme until the user picks one.
import { byId } from "./dom.js";

const system = matchMedia("(prefers-color-scheme: dark)");

export const systemTheme = () => (system.matches ? "dark" : "light");

export function startTheme() {
  const root = document.documentElement;
  const apply = () => {
    root.dataset.theme = localStorage.getItem("theme") ?? systemTheme();
    dispatchEvent(new Event("themechange"));
  };
  system.addEventListener("change", apply);
  byId("theme").addEventListener("click", () => {
    localStorage.setItem("theme", root.dataset.theme === "dark" ? "light" : "dark");
    apply();
  });
  apply();
}
