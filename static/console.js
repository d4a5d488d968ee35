// What every page shares. The content policy allows no inline script, so behaviour hangs on data attributes.

let failedElement; // whose request the toast is about, if any

function toast(message, request) {
  const box = document.getElementById("toast");
  box.textContent = message;
  box.hidden = !message;
  failedElement = request?.elt;
}

document.addEventListener("htmx:responseError", ({ detail }) => toast(detail.xhr.responseText, detail.requestConfig));
document.addEventListener("htmx:sendError", ({ detail }) =>
  toast("memconsole cannot be reached. Is it still running?", detail.requestConfig),
);
// A poll or a live preview must not wipe a message that is about something else.
document.addEventListener("htmx:afterSwap", ({ detail: { requestConfig: request } }) => {
  const isByHand = ["click", "submit"].includes(request?.triggeringEvent?.type);
  if (isByHand || request?.elt === failedElement) toast("");
});
document.addEventListener("click", (event) => event.target.id === "toast" && toast(""));

// Signing in again, in another tab, changes the token. The page that holds the typed text must send the new one.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  const token = document.cookie.match(/(?:^|; )memconsole_csrf=([^;]+)/)?.[1];
  if (!token || detail.verb !== "post") return;
  detail.headers["X-CSRFToken"] = token;
  detail.formData.delete("csrfmiddlewaretoken");
});

// The second half of a double click would land on whatever the first has put there, such as a confirmation.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || event.target.closest("button")?.type !== "submit") return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);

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

// Copies a text box. The Connect page's snippets are not boxes, and connect.js copies those.
document.addEventListener("click", async ({ target: button }) => {
  const box = document.getElementById(button.dataset?.copy);
  if (!(box instanceof HTMLTextAreaElement)) return;
  box.select();
  try {
    await navigator.clipboard.writeText(box.value);
    button.textContent = "Copied";
  } catch {
    toast("The browser allows no copying here. The text is selected, so press Ctrl-C.");
  }
});

function enableForSelection() {
  for (const button of document.querySelectorAll("[data-needs-selection]")) {
    const ticked = [...button.form.elements].filter((input) => input.name && input.checked);
    button.disabled = ticked.length < button.dataset.needsSelection;
  }
}
for (const name of ["DOMContentLoaded", "change", "htmx:afterSettle"]) document.addEventListener(name, enableForSelection);

// The space switcher closes as a menu does.
document.addEventListener("click", ({ target }) => {
  if (!target.closest(".switcher")) document.querySelector(".switcher")?.removeAttribute("open");
});
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") document.querySelector(".switcher")?.removeAttribute("open");
});
