// Copies a snippet. Without HTTPS or loopback there is no clipboard, so the text is left selected.
document.addEventListener("click", async ({ target: button }) => {
  const source = button.dataset.copy && document.getElementById(button.dataset.copy);
  if (!source) return;
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  } catch {
    getSelection().selectAllChildren(source);
  }
});
