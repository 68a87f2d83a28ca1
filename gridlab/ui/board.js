// Shows the picture that Python draws, keeps the clock, and reports what the user points at.
const CELL = 100; // the picture's own units
const EDGE = 26; // a pointer this close to a cell's side means the wall there
const MIDDLE = 33; // and this far from it, the cell. In between it means nothing, so a near miss does no harm
const ARROWS = { ArrowLeft: [0, -1], ArrowDown: [1, 0], ArrowRight: [0, 1], ArrowUp: [-1, 0] };

// A drag keeps to cells, or to walls that run one way, so that passing a corner builds nothing across it.
const kindOf = ({ edge }) => (!edge ? "cell" : edge[0][0] === edge[1][0] ? "upright" : "level");
const nameOf = ({ edge, cell }) => String(cell ?? [...edge].sort());

function render({ model, el }) {
  const board = el.appendChild(document.createElement("div"));
  const spoken = el.appendChild(document.createElement("div"));
  board.className = "gridlab-board";
  board.tabIndex = 0;
  board.setAttribute("role", "application");
  const inCell = model.get("draws") ? "a block" : "an item, R puts the robot there";
  board.setAttribute("aria-label", `Board. Arrows move, Shift+arrow toggles a wall, Enter toggles ${inCell}.`);
  if (model.get("draws")) board.style.cssText = "touch-action:none;user-select:none";
  board.setAttribute("data-lm-suppress-shortcuts", "true"); // or JupyterLab takes the keys
  spoken.className = "gridlab-spoken";
  spoken.setAttribute("aria-live", "polite");

  let cursor = [0, 0];
  let marked = null;
  let timer;
  let stroke = null; // of a drag: what it began on, and what it has passed
  let press = null; // otherwise: where the button went down, and what can be dragged from there
  const grid = () => board.querySelector(".gridlab-cells");
  const inside = ([row, col]) => grid() && row >= 0 && col >= 0 && row < grid().dataset.rows && col < grid().dataset.cols;
  const beside = ([row, col], [down, right]) => [row + down, col + right];

  function mark(target) {
    marked = target;
    board.querySelector(".gridlab-mark")?.remove();
    if (!target || !grid()) return;
    const shape = grid().appendChild(document.createElementNS(grid().namespaceURI, "path"));
    const [a, b] = target.edge ?? [target.cell, target.cell];
    const corner = `M${Math.max(a[1], b[1]) * CELL} ${Math.max(a[0], b[0]) * CELL}`;
    shape.setAttribute("d", corner + (target.cell ? "m14 14h72v72h-72z" : a[0] === b[0] ? "v100" : "h100"));
    shape.setAttribute("class", "gridlab-mark");
  }

  function placeOf(event) {
    if (!grid()) return {}; // a picture of another domain
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(grid().getScreenCTM().inverse());
    const cell = [Math.floor(y / CELL), Math.floor(x / CELL)];
    return { x, y, cell: inside(cell) ? cell : null };
  }

  function pointedAt(event) {
    const { x, y, cell } = placeOf(event);
    if (!cell) return null;
    const [gap, neighbour] = Object.values(ARROWS)
      .map(([down, right]) => [CELL / 2 - down * ((y % CELL) - CELL / 2) - right * ((x % CELL) - CELL / 2), [down, right]])
      .map(([distance, side]) => [distance, beside(cell, side)])
      .sort((one, other) => one[0] - other[0])[0];
    if (gap >= (model.get("draws") ? EDGE : MIDDLE)) return { cell };
    return gap < EDGE && inside(neighbour) ? { edge: [cell, neighbour] } : null;
  }

  // What can be dragged from under the pointer: its kind, and its picture.
  function draggable(event) {
    const { cell } = placeOf(event);
    const robot = event.target.closest(".gridlab-agent");
    if (robot && cell) return { kind: "robot", shape: robot };
    if (!cell || !model.get("items").some((each) => String(each) === String(cell))) return null;
    return { kind: "item", shape: grid().querySelector(`[transform="translate(${cell[1] * CELL} ${cell[0] * CELL})"]`) };
  }

  function drag(event) {
    const { x, y, cell } = placeOf(event);
    if (!press.ghost && Math.hypot(x - press.x, y - press.y) < EDGE) return; // still a click
    if (!press.ghost) {
      press.ghost = document.createElementNS(grid().namespaceURI, "g");
      press.ghost.setAttribute("class", "gridlab-ghost");
      press.ghost.append(press.held.shape.cloneNode(true));
    }
    press.ghost.setAttribute("transform", `translate(${x - press.x} ${y - press.y})`);
    mark(cell && { cell });
    grid().append(press.ghost);
  }

  function release(event) {
    const { cell } = placeOf(event);
    const hasMoved = String(cell) !== String(press.cell);
    if (press.ghost && cell && hasMoved) model.send({ [press.held.kind]: press.cell, to: cell });
    // A click on the robot is the start of a drag that didn't happen.
    const isClick = !press.ghost && press.held?.kind !== "robot" && press.target;
    if (isClick && nameOf(press.target) === nameOf(pointedAt(event) ?? { cell: "none" })) model.send(press.target);
  }

  function agentPlace() {
    const m = board.querySelector(".gridlab-agent")?.transform.baseVal.consolidate()?.matrix;
    return m && `matrix(${[m.a, m.b, m.c, m.d, m.e, m.f]})`;
  }

  function redraw() {
    const before = agentPlace();
    board.innerHTML = model.get("value"); // Python has escaped all text in it
    if (!inside(cursor)) cursor = [0, 0];
    mark(marked && (marked.edge ?? [marked.cell]).every(inside) ? marked : null);
    if (press?.ghost) grid()?.append(press.ghost);
    if (before && agentPlace() && model.get("running") && !matchMedia("(prefers-reduced-motion)").matches) {
      const duration = Math.min(250, model.get("milliseconds"));
      board.querySelector(".gridlab-agent").animate({ transform: [before, agentPlace()] }, duration);
    }
  }

  // One tick for each frame, so a slow kernel never gets a backlog and Pause holds at once.
  function wind() {
    clearTimeout(timer);
    const tick = model.get("frame");
    if (model.get("running")) timer = setTimeout(() => model.send({ tick }), model.get("milliseconds"));
  }

  function onKey(event) {
    const next = event.key in ARROWS && beside(cursor, ARROWS[event.key]);
    if (next && inside(next)) {
      if (event.shiftKey) model.send({ edge: [cursor, next] });
      else cursor = next;
    } else if (["Enter", " "].includes(event.key) && !event.shiftKey) {
      model.send({ cell: cursor });
    } else if (event.key === "r" && !event.ctrlKey && !event.metaKey) {
      model.send({ robot: null, to: cursor });
    } else if (!next) {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
    mark({ cell: cursor });
    spoken.textContent = `row ${cursor[0]}, column ${cursor[1]}`;
  }

  // Listeners sit on the container, because each redraw replaces what is in it.
  board.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const target = pointedAt(event);
    if (!model.get("draws")) {
      press = { ...placeOf(event), target, held: draggable(event) };
    } else if (target) {
      model.send(target);
      stroke = { kind: kindOf(target), passed: new Set([nameOf(target)]) };
    }
    board.setPointerCapture(event.pointerId);
  });
  board.addEventListener("pointermove", (event) => {
    if (press?.held) return drag(event);
    const target = pointedAt(event);
    mark(target);
    board.style.cursor = draggable(event) && !target?.edge ? "grab" : "";
    if (stroke && target && kindOf(target) === stroke.kind && !stroke.passed.has(nameOf(target))) {
      stroke.passed.add(nameOf(target));
      model.send(target);
    }
  });
  board.addEventListener("pointerup", (event) => press && release(event));
  board.addEventListener("lostpointercapture", () => {
    press?.ghost?.remove();
    stroke = press = null;
  });
  board.addEventListener("pointerleave", () => mark(null));
  board.addEventListener("focus", () => board.matches(":focus-visible") && mark({ cell: cursor }));
  board.addEventListener("blur", () => mark(null));
  board.addEventListener("keydown", onKey);
  model.on("change:value", redraw);
  model.on("change:frame", wind);
  model.on("change:running", wind);
  redraw();
  wind();
  return () => clearTimeout(timer);
}

export default { render };
