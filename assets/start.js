// The start page's upload. The file goes as the request's body, so that neither side holds it in memory.
import { byId, el } from "./dom.js";

const setProps = (id, props) => window.dash_clientside.set_props(id, props);
const refuse = (message) => setProps("file-problem", { children: message });

function upload([file, ...others]) {
  if (!file) return;
  const { limit, refusal } = byId("drop").dataset;
  if (others.length) return refuse("Give one file at a time. The next can be added to its store.");
  if (file.size > Number(limit)) return refuse(refusal);
  refuse("");
  const request = new XMLHttpRequest(); // fetch tells no progress
  const say = (text) => setProps("upload-progress", { children: text });
  request.upload.onprogress = ({ loaded, total }) =>
    say(`Copying ${file.name}: ${Math.floor((100 * loaded) / total)}%`);
  request.onloadend = () => {
    say("");
    const { name, error } = request.response ?? {};
    if (name) setProps("uploaded", { data: name });
    else refuse(error ?? `${file.name} did not arrive. Is it a file, and is summlens still running?`);
  };
  request.open("PUT", `upload?${new URLSearchParams({ name: file.name })}`);
  request.responseType = "json";
  request.send(file);
}

addEventListener("click", ({ target }) => {
  if (!target.closest("#drop")) return;
  el("input", { type: "file", onchange: ({ target: picker }) => upload(picker.files) }).click();
});

// A file may be dropped anywhere: beside the box, the browser would leave the page for it.
for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", kind === "dragover");
    if (kind === "drop") upload(event.dataTransfer.files);
  });
}
document.body.dataset.takesFiles = "";
