// What scrolls sideways on a narrow page must be within the keyboard's reach.
addEventListener("DOMContentLoaded", () => {
  for (const box of document.querySelectorAll(".highlight pre, .table-wrapper, .formula, .output.text_html")) box.tabIndex = 0;
  // Sphinx gives the menu's captions a heading's role, but no level.
  for (const caption of document.querySelectorAll("p.caption")) caption.ariaLevel = 2;
});
