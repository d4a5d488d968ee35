// What every page shares. The content policy allows no inline script, so behaviour hangs on data attributes.

function toast(message) {
  const box = document.getElementById("toast");
  box.textContent = message;
  box.hidden = !message;
}

document.addEventListener("htmx:responseError", (event) => toast(event.detail.xhr.responseText));
document.addEventListener("htmx:sendError", () => toast("memconsole cannot be reached. Is it still running?"));
document.addEventListener("htmx:afterSwap", () => toast(""));
document.addEventListener("click", (event) => event.target.id === "toast" && toast(""));

// On the click, which comes before both the browser's submit and htmx's.
document.addEventListener("click", (event) => {
  const question = event.target.closest("button")?.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  const { busy } = event.target.dataset;
  if (busy) {
    event.submitter.textContent = busy;
    event.target.append(Object.assign(document.createElement("progress"), { ariaLabel: busy }));
  }
});

// An upload says where in its folder each file lies, and sends only the names of files that cannot be imported.
document.addEventListener("formdata", ({ target: form, formData }) => {
  if (!("upload" in form.dataset)) return;
  const suffixes = form.elements.files.accept.split(",");
  const chosen = [...form.elements.files.files, ...form.elements.folder.files];
  formData.delete("files");
  formData.delete("folder");
  for (const file of chosen) {
    const path = file.webkitRelativePath.split("/").slice(1).join("/") || file.name;
    if (/(^|\/)\./.test(path)) continue;
    formData.append("files", suffixes.some((suffix) => path.toLowerCase().endsWith(suffix)) ? file : new Blob(), file.name);
    formData.append("paths", path);
  }
});

function enableForSelection() {
  for (const button of document.querySelectorAll("[data-needs-selection]")) {
    button.disabled = button.form.querySelectorAll("input[name]:checked").length < button.dataset.needsSelection;
  }
}
for (const name of ["DOMContentLoaded", "change", "htmx:afterSettle"]) document.addEventListener(name, enableForSelection);
