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

// A button that is switched off loses the focus. Hand it on: from Execute to Pause, back again, and at last to Reset.
let walking = null;
gui.addEventListener("focusin", ({ target }) => (walking = target.matches(".gridlab-walk") ? target : null));
document.addEventListener("pointerdown", ({ target }) => (walking = target === walking ? walking : null));
new MutationObserver(() => setTimeout(() => {
  const isLost = walking?.disabled && [walking, document.body].includes(document.activeElement);
  if (isLost) gui.querySelector(".gridlab-walk:enabled")?.focus({ preventScroll: true });
}, 100)).observe(gui, { subtree: true, attributeFilter: ["disabled"] });

// Light text means a dark page, in any front end. A change of theme shows in one of three ways.
function followTheme() {
  const [red, green, blue] = getComputedStyle(gui).color.match(/[\d.]+/g)?.map(Number) ?? [0, 0, 0];
  gui.toggleAttribute("data-gridlab-dark", red + green + blue > 384);
}
gui.addEventListener("transitionend", followTheme);
new ResizeObserver(followTheme).observe(gui);
new MutationObserver(followTheme).observe(document.body, { attributes: true });
