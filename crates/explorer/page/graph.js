// The Graph panel: draws the blocks of the shown function where the compiler has laid them out, and zooms and pans.

/** The layout has made room for text of this height, in pixels. */
const GRAPH_LINE_HEIGHT = 15;
const GRAPH_PADDING = 6;
const GRAPH_MARGIN = 12;
const MIN_ZOOM = 0.01;
const MAX_ZOOM = 3;
/** A wide graph starts no smaller than this, so that its text can be read. */
const MIN_FIRST_ZOOM = 0.75;
const ZOOM_FACTOR = 1.25;
/** A pointer that moves further than this many pixels pans, and does not click. */
const MAX_CLICK_DISTANCE = 4;

/** @param {number} zoom */
function clampZoom(zoom) {
  return Math.floor(10000 * Math.max(MIN_ZOOM, Math.min(zoom, MAX_ZOOM))) / 10000;
}

/** @param {Label} label @param {string} className @param {number} padding */
function drawLabel({ lines, centre, size: [width, height] }, className, padding) {
  const x = centre[0] - width / 2;
  const y = centre[1] - height / 2;
  const texts = lines.map((line, row) => shape("text", { x: x + padding, y: y + padding + GRAPH_LINE_HEIGHT * (row + 0.75) }, [line]));
  return shape("g", { class: className }, [shape("rect", { x, y, width, height, rx: 4 }), ...texts]);
}

/** A line through the middle of each segment, which bends around the points between them. @param {Arrow} arrow */
function drawArrow({ points, isBack }) {
  let path = `M${points[0]}`;
  for (let index = 1; index < points.length - 1; index += 1) {
    const [before, point, after] = points.slice(index - 1, index + 2);
    const towards = (/** @type {[number, number]} */ other) => point.map((value, axis) => (value + other[axis]) / 2);
    path += `L${towards(before)}Q${point} ${towards(after)}`;
  }
  return shape("path", { d: `${path}L${points.at(-1)}`, class: isBack ? "arrow back" : "arrow", "marker-end": "url(#arrowhead)" });
}

class GraphPanel {
  /** @type {SVGElement | null} */
  #picture = null;
  /** @type {{ arrow: Arrow, node: Element }[]} */
  #arrows = [];
  #size = { width: 1, height: 1 };
  #zoom = 1;
  /** The point of the window that the next zoom leaves in place. @type {[number, number] | null} */
  #anchor = null;

  /** @param {Navigate} go */
  constructor(go) {
    this.go = go;
    this.list = new RowList("graph", (block, isMinor) => go((view) => chooseBlock(view, block), isMinor));
    this.draw = whenChanged(
      (view) => [view.contract, view.owner],
      (view) => this.#draw(view),
    );
    this.#listenForZoom();
    this.#listenForDrags();
  }

  /** @param {View} view */
  render(view) {
    if (view.panel !== "graph") return;
    const { contract, owner } = view;
    this.draw(view);
    this.#scale(view.zoom || Math.max(MIN_FIRST_ZOOM, Math.min(1, this.list.node.clientWidth / this.#size.width)));
    const block = contract.ir[owner][view.row]?.block ?? -1;
    this.list.select(block);
    for (const { arrow, node } of this.#arrows) node.classList.toggle("adjacent", arrow.from === block || arrow.to === block);
    const { name, blocks } = contract.data.functions[owner];
    byId("summary", HTMLElement).textContent = `${name}: ${counted(blocks.length, "block")}`;
  }

  /** @param {View} view */
  #draw({ contract, owner }) {
    const drawing = contract.drawings[owner];
    if ("refusal" in drawing) {
      this.#picture = null;
      this.#arrows = [];
      this.list.setRows([], []);
      fill(this.list.node, [element("p", "", [drawing.refusal])]);
      return;
    }
    this.#arrows = drawing.arrows.map((arrow) => ({ arrow, node: drawArrow(arrow) }));
    const conditions = drawing.arrows.flatMap(({ label }) => (label ? [drawLabel(label, "condition", 1)] : []));
    const blocks = drawing.boxes.map((box) => drawLabel(box, "block", GRAPH_PADDING));
    const arrowhead = shape(
      "marker",
      { id: "arrowhead", refX: 8, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto" },
      [shape("path", { d: "M0 0L8 4L0 8" })],
    );
    const content = shape("g", {}, [...this.#arrows.map(({ node }) => node), ...conditions, ...blocks]);
    this.#picture = shape("svg", {}, [arrowhead, content]);
    this.list.setRows(blocks, []);
    fill(this.list.node, [this.#picture]);

    const { x, y, width, height } = /** @type {SVGGElement} */ (content).getBBox();
    this.#size = { width: width + 2 * GRAPH_MARGIN, height: height + 2 * GRAPH_MARGIN };
    this.#picture.setAttribute("viewBox", `${x - GRAPH_MARGIN} ${y - GRAPH_MARGIN} ${this.#size.width} ${this.#size.height}`);
    this.#resize();
    this.list.node.scrollTo(0, 0);
  }

  #resize() {
    this.#picture?.setAttribute("width", String(this.#size.width * this.#zoom));
    this.#picture?.setAttribute("height", String(this.#size.height * this.#zoom));
  }

  /** Zooms around the pointer, or else around the middle, with the selected block kept in sight. @param {number} zoom */
  #scale(zoom) {
    byId("zoom-reset", HTMLElement).textContent = `${Math.round(100 * zoom)}%`;
    const pointer = this.#anchor;
    this.#anchor = null;
    if (zoom === this.#zoom || !this.#picture) return;
    const frame = this.list.node.getBoundingClientRect();
    const [x, y] = pointer ?? [frame.left + frame.width / 2, frame.top + frame.height / 2];
    const before = this.#picture.getBoundingClientRect();
    const factor = zoom / this.#zoom;
    this.#zoom = zoom;
    this.#resize();
    const after = this.#picture.getBoundingClientRect();
    this.list.node.scrollBy(after.left + (x - before.left) * factor - x, after.top + (y - before.top) * factor - y);
    if (!pointer) this.list.reveal();
  }

  #listenForZoom() {
    const { node } = this.list;
    const zoomTo = (/** @type {number} */ zoom) => this.go((view) => ({ ...view, zoom: clampZoom(zoom) }), true);
    /** @type {[button: string, keys: string, zoom: () => number][]} */
    const actions = [
      ["zoom-in", "+=", () => this.#zoom * ZOOM_FACTOR],
      ["zoom-out", "-", () => this.#zoom / ZOOM_FACTOR],
      ["zoom-reset", "0", () => 1],
      ["zoom-fit", "f", () => Math.min(1, node.clientWidth / this.#size.width, node.clientHeight / this.#size.height)],
    ];
    for (const [button, keys, zoom] of actions) {
      byId(button, HTMLElement).addEventListener("click", () => zoomTo(zoom()));
      node.addEventListener("keydown", (event) => {
        if (!event.ctrlKey && !event.metaKey && [...keys].includes(event.key)) zoomTo(zoom());
      });
    }
    // A pinch on a touchpad arrives as the wheel with the control key.
    node.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.#anchor = [event.clientX, event.clientY];
      zoomTo(this.#zoom * ZOOM_FACTOR ** (-event.deltaY / 100));
    });
  }

  #listenForDrags() {
    const { node } = this.list;
    let distance = 0;
    node.addEventListener("pointerdown", () => (distance = 0));
    node.addEventListener("pointermove", (event) => {
      if (event.buttons !== 1 || event.pointerType !== "mouse") return;
      distance += Math.hypot(event.movementX, event.movementY);
      // With the pointer captured, the click at the end goes to the panel and to no block.
      if (distance > MAX_CLICK_DISTANCE) node.setPointerCapture(event.pointerId);
      node.scrollBy(-event.movementX, -event.movementY);
    });
  }
}
