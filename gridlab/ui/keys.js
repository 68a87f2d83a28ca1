// Runs once a panel is on the page, with its style sheet as `this`. It needs no custom widget.
const gui = this.closest(".gridlab-gui");
if (!gui || gui.dataset.hasKeys) return;
gui.dataset.hasKeys = "true";

gui.addEventListener("focusin", ({ target }) => {
  if (target.matches("select")) target.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the arrows
});

// Enter in the instruction box presses Plan. Leaving the box first sends the text ahead of the click.
gui.addEventListener("keydown", (event) => {
  const box = event.target;
  if (!box.matches(".gridlab-instruction input") || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  box.blur();
  box.focus();
  if (!event.repeat) gui.querySelector(".gridlab-default").click();
}, true);

// A double click asks once.
gui.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".gridlab-default")) event.stopPropagation();
}, true);
