// Follows the system's theme until the user picks one. It starts as it is loaded, on every kind of page.
import { storage } from "./dom.js";

const system = matchMedia("(prefers-color-scheme: dark)");
const saved = storage("localStorage");
const root = document.documentElement;

function apply() {
  root.dataset.bsTheme = saved.theme ?? (system.matches ? "dark" : "light");
  dispatchEvent(new Event("themechange"));
}

system.addEventListener("change", apply);
addEventListener("click", ({ target }) => {
  if (target.id !== "theme") return;
  saved.theme = root.dataset.bsTheme === "dark" ? "light" : "dark";
  apply();
});
apply();
