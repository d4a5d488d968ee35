// The review page's keys. Each presses the control that carries it in data-key.

const editor = () => document.querySelector("#editor:not([hidden])");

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
    control.matches("input") ? control.focus() : control.click();
  }
});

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
