// One key decides a hunk, and moves on to the next.

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const boxes = [...document.querySelectorAll(".hunk [name=accepted]")];
  const at = Math.max(boxes.indexOf(document.activeElement), 0);
  if (event.key === "w") document.getElementById("write")?.click();
  if (!boxes.length || !["a", "r"].includes(event.key)) return;
  boxes[at].checked = event.key === "a";
  const next = boxes[at + 1] ?? boxes[at];
  next.focus();
  next.closest(".hunk").scrollIntoView({ block: "nearest" });
});
