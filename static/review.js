// The review page's keys. Each presses the control that carries it in data-key.

const editor = () => document.querySelector("#editor:not([hidden])");
const ticked = () => document.querySelector("[name=selected]:checked");

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    editor()?.querySelector("[data-saves]").click();
  } else if (event.key === "Enter" && typing && event.target.matches("#item input")) {
    event.preventDefault(); // it would press the form's first button, which is a decision
    if (event.target.name === "note") document.getElementById("item").focus({ preventScroll: true });
  } else if (event.key === "Escape") {
    if (event.target.name !== "note" && editor()) editor().hidden = true;
    document.getElementById("item").focus({ preventScroll: true });
  } else if (!typing && !event.repeat && !event.ctrlKey && !event.metaKey && !event.altKey) {
    const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
    if (!control) return;
    event.preventDefault();
    if (control.matches("input")) control.focus();
    else if (control.matches("[name=verdict], [data-opens]") && ticked()) decideTicked(control.value);
    else control.click();
  }
});

// With rows ticked, a key means those rows and not the item at the top.
function decideTicked(verdict) {
  const button = document.querySelector(`[name=bulk][value="${CSS.escape(verdict)}"]`);
  button ? button.click() : toast("That cannot be done to several items at once. Untick them first.");
}

// While the editor is open, any other decision would drop what was typed.
document.addEventListener(
  "click",
  (event) => {
    if (!editor() || !event.target.closest("#review [name=verdict]:not([data-saves]), #review [name=bulk], #review [name=undo]")) return;
    event.preventDefault();
    event.stopPropagation();
    toast("The editor is open. Save with Ctrl Enter, or close it with Esc.");
  },
  true,
);

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-opens]")) {
    document.getElementById("editor").hidden = false;
    editor().querySelector("textarea").focus();
  } else if (target.matches("[data-selects-all]")) {
    for (const box of target.form.querySelectorAll("[name=selected]:enabled")) box.checked = target.checked;
  }
});

// The next item takes the focus, so that a screen reader announces it.
document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.id === "review") document.getElementById("item").focus({ preventScroll: true });
});
