// What scrolls sideways on a narrow page must be within the keyboard's reach.
addEventListener("DOMContentLoaded", () => {
  for (const box of document.querySelectorAll(".highlight pre, .table-wrapper, .formula, .output.text_html")) box.tabIndex = 0;
  // Sphinx gives the menu's captions a heading's role, but no level.
  for (const caption of document.querySelectorAll("p.caption")) caption.ariaLevel = 2;
});

// Sphinx's search takes this in place of its own, which would reduce "A*" to the stop word "a".
var splitQuery = (query) => query.replace(/\bA\*/gi, "star").split(/[^\p{Letter}\p{Number}_]+/u).filter(Boolean);

// In a folder, a browser ignores a link's `download` and refuses `fetch`. But it does load a script.
addEventListener("click", (event) => {
  const link = event.target.closest("a[download][href$='.ipynb']");
  if (!link || location.protocol !== "file:") return;
  event.preventDefault();
  for (const src of [new URL("../wheel.js", link.href), `${link.href}.js`]) {
    document.head.append(Object.assign(document.createElement("script"), { src, async: false }));
  }
});

function saveNotebook(name, parts) {
  const href = URL.createObjectURL(new Blob([parts.join(window.packedWheel)]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
