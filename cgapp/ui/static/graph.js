// The interactive graph. With `data.pen` it is an editor; without, a view in which an arrow can be selected.
// Users' text reaches only the canvas and textContent, never HTML.
const vis = globalThis.cgappVis ?? await new Promise(resolve => addEventListener("cgapp-vis", () => resolve(globalThis.cgappVis), { once: true }));

const idOf = ends => JSON.stringify(ends);

// vis measures an arrow from the centre of its parent, which would put a short arrow's label under that pill.
function centreLabel(edge, width) {
  edge.drawLabel = (...options) => {
    const line = edge.edgeType, dx = line.toPoint.x - line.fromPoint.x, dy = line.toPoint.y - line.fromPoint.y;
    const hidden = Math.min(0.8, reach(width, Math.atan2(dy, dx)) / Math.hypot(dx, dy));
    line.getPoint = (_, via) => Object.getPrototypeOf(line).getPoint.call(line, (1 + hidden) / 2, via);
    Object.getPrototypeOf(edge).drawLabel.apply(edge, options);
    delete line.getPoint;
  };
}

class Graph {
  pending = []; // edits that Python has not answered yet; they are drawn at once all the same
  number = 0;
  mode = "draw";
  focus = null;
  followed = null; // the selected arrow that the view last turned to
  borrowed = false; // whether the focus came from that arrow, and so ends with it
  stroke = null; // the arrow being drawn
  dragging = false;

  constructor(root, editing) {
    this.root = root;
    this.element = this.part(".canvas");
    this.nodes = new vis.DataSet();
    this.edges = new vis.DataSet();
    this.network = this.element.network = new vis.Network(this.element, { nodes: this.nodes, edges: this.edges }, {
      physics: false,
      autoResize: false,
      layout: { improvedLayout: false },
      nodes: { shape: "custom", ctxRenderer: options => this.pill(options), chosen: false },
      edges: { hoverWidth: 1.2, selectionWidth: 0, labelHighlightBold: false, arrowStrikethrough: false, scaling: { label: { drawThreshold: 0 } } },
      interaction: { hover: true, selectConnectedEdges: false, hoverConnectedEdges: !editing, zoomSpeed: 0.5 },
    });
    this.listen();
  }

  part(selector) { return this.root.querySelector(selector); }
  theme(name) { return getComputedStyle(this.root).getPropertyValue(`--st-${name}`); }
  get drawing() { return Boolean(this.data.pen) && this.mode === "draw"; }

  listen() {
    const on = (target, type, handler) => target.addEventListener(type, handler, { capture: true });
    const spot = event => ({ x: event.offsetX, y: event.offsetY });
    on(this.element, "wheel", event => event.ctrlKey || event.metaKey || event.stopPropagation()); // the page still scrolls
    on(this.element, "pointerdown", event => {
      this.part(".refusal").hidden = true;
      const from = this.drawing && event.button === 0 ? this.network.getNodeAt(spot(event)) : undefined;
      if (from === undefined) return;
      event.stopPropagation(); // or vis would pan the view
      this.element.setPointerCapture(event.pointerId);
      this.stroke = { from };
    });
    on(this.element, "pointermove", event => {
      if (!this.stroke) return;
      Object.assign(this.stroke, { tip: this.network.DOMtoCanvas(spot(event)), to: this.network.getNodeAt(spot(event)) });
      this.network.redraw();
    });
    for (const type of ["pointerup", "pointercancel"]) on(this.element, type, () => {
      if (!this.stroke) return;
      const { from, to } = this.stroke;
      this.stroke = null;
      if (type === "pointerup" && to !== undefined && to !== from) this.send({ kind: "add", arrow: [from, to] });
      this.network.redraw();
    });
    on(this.part(".tools"), "click", ({ target: { dataset } }) => {
      if (dataset.mode) { this.mode = dataset.mode; this.draw(); }
      if (dataset.do === "in" || dataset.do === "out") this.network.moveTo({ scale: this.network.getScale() * (dataset.do === "in" ? 1.35 : 1 / 1.35) });
      if (dataset.do === "fit") this.fit();
      if (dataset.do === "tidy") { this.focus = null; this.send({ kind: "tidy" }); }
      if (dataset.do === "expand") document.fullscreenElement ? document.exitFullscreen() : this.root.requestFullscreen();
    });
    on(this.part("select"), "change", ({ target }) => this.focusOn(target.selectedIndex ? target.value : null));

    this.network.on("click", ({ pointer }) => this.click(this.network.getNodeAt(pointer.DOM), this.network.getEdgeAt(pointer.DOM)));
    this.network.on("dragStart", () => { this.dragging = true; });
    this.network.on("dragEnd", ({ nodes: [name] }) => {
      this.dragging = false;
      if (name === undefined || this.gathered) return this.draw();
      const { x, y } = this.network.getPosition(name);
      this.network.unselectAll();
      this.send({ kind: "move", name, place: [x, y] });
    });
    this.network.on("hoverNode", ({ node }) => this.hover(node, this.drawing ? "crosshair" : "grab"));
    this.network.on("hoverEdge", ({ edge }) => this.hover(JSON.parse(edge).join(" → "), "pointer"));
    for (const type of ["blurNode", "blurEdge"]) this.network.on(type, () => this.hover());
    this.network.on("afterDrawing", context => this.drawStroke(context));
    this.resizing = new ResizeObserver(() => {
      this.network.setSize("100%", "100%");
      this.part("[data-do=expand]").textContent = document.fullscreenElement ? "Leave full screen" : "Full screen";
      this.fit();
    });
    this.resizing.observe(this.element);
  }

  click(node, edge) {
    this.network.unselectAll();
    const arrow = node === undefined && edge !== undefined ? JSON.parse(edge) : null;
    if (this.data.pen) {
      if (arrow && this.drawing) this.send({ kind: "remove", arrow });
    } else if (node !== undefined) this.focusOn(node === this.focus ? null : node);
    else if (arrow || this.data.selected) this.send({ kind: "select", arrow });
  }

  hover(text, cursor = "") {
    const editing = this.drawing ? "Drag between variables to add an arrow; click one to remove it" : "Drag a variable to move it";
    const viewing = this.focus === null ? `Click an arrow or a variable${this.data.nodes.length > this.data.many ? " to see it up close" : "; drag to move"}` : `Click ${this.focus} to see all variables`;
    this.part(".hint").textContent = text ?? (this.data.pen ? editing : viewing);
    this.element.style.cursor = cursor;
  }

  focusOn(name) {
    Object.assign(this, { focus: name, borrowed: false });
    if (this.data.focus && name !== null) this.send({ kind: "focus", name });
    else this.draw();
    if (this.data.pen && name !== null) this.network.focus(name, { scale: 1 });
    else this.fit();
  }

  send(edit) {
    this.number = Math.max(Date.now(), this.number + 1, this.data.done + 1);
    this.pending.push({ ...edit, number: this.number });
    this.setStateValue("edits", [...this.pending]);
    this.draw();
  }

  receive(data, setStateValue) {
    if (data.focus && data.focus !== this.data?.focus) Object.assign(this, { focus: data.focus, borrowed: false });
    Object.assign(this, { data, setStateValue });
    this.pending = this.pending.filter(edit => edit.number > data.done);
    Object.assign(this.part(".refusal"), { textContent: data.refusal, hidden: !data.refusal });
    this.root.style.height = `${data.height + 76}px`;
    if (!this.dragging) this.draw();
  }

  // Python's drawing with the unanswered edits on top.
  wanted() {
    const nodes = new Map(this.data.nodes.map(({ name, place: [x, y], ...rest }) => [name, { id: name, x, y, ...rest }]));
    const arrows = new Map(this.data.arrows.map(arrow => [idOf(arrow.ends), arrow]));
    let selected = this.data.selected;
    for (const { kind, arrow, name, place } of this.pending) {
      if (kind === "add") arrows.set(idOf(arrow), { ends: arrow, kind: this.data.pen });
      if (kind === "remove") arrows.delete(idOf(arrow));
      if (kind === "select") selected = arrow;
      if (kind === "move" && nodes.has(name)) Object.assign(nodes.get(name), { x: place[0], y: place[1] });
    }
    return { nodes, arrows, selected };
  }

  draw() {
    const { nodes, arrows, selected } = this.wanted();
    if (!nodes.has(this.focus)) this.focus = null;
    if (nodes.size > this.data.many) this.follow(selected ?? null);
    const ends = [...arrows.values()].map(arrow => arrow.ends);
    const neighbours = side => ends.filter(pair => pair[1 - side] === this.focus).map(pair => nodes.get(pair[side]));
    const near = this.focus === null || this.data.pen ? null : gathered(nodes.get(this.focus), neighbours(0), neighbours(1));
    this.gathered = near !== null && nodes.size > this.data.many;
    this.drawTools([...nodes.keys()], new Set([...arrows.values()].map(arrow => arrow.kind)));
    this.element.ariaLabel = `Network of ${nodes.size} variables with ${ends.slice(0, 40).map(pair => pair.join(" to ")).join(", ") || "no arrows"}`;

    for (const node of nodes.values()) node.faded = near !== null && !near.has(node.id);
    this.shown = new Map([...nodes].filter(([, node]) => !(this.gathered && node.faded)));
    if (this.gathered) for (const node of this.shown.values()) Object.assign(node, near.get(node.id));
    const shown = [...this.shown.values()], faded = ({ ends }) => near !== null && !ends.includes(this.focus);
    const layout = JSON.stringify(shown.map(({ id, x, y }) => [id, x, y]));
    if (layout !== this.layout) Object.assign(this, { layout, routes: {} });
    const edges = [...arrows.values()].filter(arrow => !(this.gathered && faded(arrow))).map(arrow => {
      const [from, to] = arrow.ends, chosen = idOf(arrow.ends) === idOf(selected);
      const paired = arrows.has(idOf([to, from])), way = idOf([from, to, paired]);
      const smooth = this.routes[way] ??= route(nodes.get(from), nodes.get(to), shown, paired);
      return { id: idOf(arrow.ends), from, to, smooth, ...this.edgeStyle(arrow, chosen, faded(arrow)) };
    });

    // A variable that the visitor has just dropped somewhere is no reason to move the view.
    const before = this.network.getPositions();
    const moved = shown.length !== this.nodes.length || shown.some(({ id, x, y }) => !(Math.hypot(before[id]?.x - x, before[id]?.y - y) < 2));
    for (const [set, items] of [[this.nodes, shown.map(({ id, x, y }) => ({ id, x, y }))], [this.edges, edges]]) {
      const ids = new Set(items.map(item => item.id));
      set.remove(set.getIds().filter(id => !ids.has(id)));
      set.update(items);
    }
    // vis takes every custom shape for a rectangle, which would leave slanting arrows short of the pills.
    for (const { id, width } of shown) this.network.body.nodes[id].distanceToBorder = (_, angle) => reach(width, angle);
    for (const { id, from } of edges) centreLabel(this.network.body.edges[id], nodes.get(from).width);
    if (moved) this.fit();
  }

  // An arrow cannot be made out in a crowd, so a newly selected one is shown among its child's neighbours.
  follow(selected) {
    if (idOf(selected) === idOf(this.followed)) return;
    this.followed = selected;
    if (selected && !selected.includes(this.focus)) Object.assign(this, { focus: selected[1], borrowed: !this.data.focus });
    else if (!selected && this.borrowed) this.focus = null;
  }

  edgeStyle({ kind, label, weight }, chosen, faded) {
    const style = this.data.styles[kind], colour = chosen ? this.theme("primary-color") : style.colour;
    // In a crowd, ordinary arrows recede so that names and marked arrows stand out.
    const crowded = this.shown.size > 40, marked = chosen || Boolean(style.badge);
    const width = ((weight == null ? style.width : 0.7 + 1.8 * weight) + (chosen ? 2.2 : 0)) * (crowded ? (marked ? 2.4 : 1.5) : 1);
    return {
      width,
      dashes: style.dashes ?? false,
      label: (faded ? "" : [style.badge, label].filter(Boolean).join(" ")) || " ",
      color: { color: colour, highlight: colour, hover: this.theme("primary-color"), opacity: faded ? 0.15 : crowded && !marked ? 0.75 : 1 },
      arrows: { to: { enabled: true, scaleFactor: Math.max(0.55, 0.85 - 0.06 * width) } },
      font: {
        face: this.theme("font"), size: style.badge && !label ? 19 : 13, align: "horizontal",
        color: style.badge ? colour : this.theme("text-color"), strokeColor: this.theme("background-color"), strokeWidth: 7,
      },
    };
  }

  pill({ ctx, id, x, y, state: { hover } }) {
    const node = this.shown.get(id), { ink, shaded, clear, line } = this.data.colours;
    const drawNode = () => {
      if (!node) return;
      const marked = hover || id === this.focus || id === this.stroke?.from || id === this.stroke?.to;
      ctx.save();
      ctx.globalAlpha = node.faded ? 0.25 : 1;
      ctx.beginPath();
      ctx.roundRect(x - node.width / 2, y - NODE_HEIGHT / 2, node.width, NODE_HEIGHT, NODE_HEIGHT / 2);
      Object.assign(ctx, { fillStyle: node.discrete ? shaded : clear, strokeStyle: marked ? this.theme("primary-color") : line, lineWidth: marked ? 3 : 1.5 });
      ctx.fill();
      ctx.stroke();
      // Seen from afar, the name fills its pill, so that it stays legible for longer.
      const size = Math.min(24, Math.max(16, 12 / this.network.getScale()));
      Object.assign(ctx, { fillStyle: ink, font: `${size}px ${this.font}`, textAlign: "center", textBaseline: "middle" });
      ctx.fillText(node.label, x, y + 1, node.width - 10);
      ctx.restore();
    };
    return { drawNode, nodeDimensions: { width: node?.width ?? 0, height: NODE_HEIGHT } };
  }

  drawStroke(context) {
    const { from, tip } = this.stroke ?? {};
    if (!tip) return;
    const node = this.shown.get(from), angle = Math.atan2(tip.y - node.y, tip.x - node.x);
    const start = reach(node.width, angle), length = Math.hypot(tip.x - node.x, tip.y - node.y);
    if (length < start + 8) return;
    context.save();
    context.translate(node.x, node.y);
    context.rotate(angle);
    Object.assign(context, { strokeStyle: this.theme("primary-color"), lineWidth: 2.2, lineCap: "round" });
    context.stroke(new Path2D(`M${start} 0H${length}m-10 -6l10 6l-10 6`));
    context.restore();
  }

  drawTools(names, kinds) {
    const select = this.part("select"), { shaded, clear, line } = this.data.colours;
    select.replaceChildren(new Option(this.data.pen ? "Find a variable" : "All variables"), ...names.sort((a, b) => a.localeCompare(b, undefined, { numeric: true })).map(name => new Option(name, name)));
    select.selectedIndex = names.indexOf(this.focus) + 1;
    select.hidden = Boolean(this.data.pen) && names.length <= this.data.many;
    this.part(".modes").hidden = !this.data.pen;
    for (const button of this.root.querySelectorAll("[data-mode]")) button.ariaPressed = button.dataset.mode === this.mode;
    const entry = (text, className, style) => {
      const item = document.createElement("span"), sample = Object.assign(document.createElement("i"), { className });
      Object.assign(sample.style, style);
      item.append(sample, text);
      return item;
    };
    this.part(".legend").replaceChildren(
      entry("discrete", "pill", { background: shaded, borderColor: line }),
      entry("continuous", "pill", { background: clear, borderColor: line }),
      ...Object.entries(this.data.styles).filter(([kind, style]) => kinds.has(kind) && style.legend).map(([, { legend, badge, colour, dashes }]) =>
        entry(`${badge ?? ""} ${legend}`, "line", { borderColor: colour, borderTopStyle: !dashes ? "solid" : dashes[0] > 2 ? "dashed" : "dotted" })),
    );
    this.font = this.theme("font");
    this.hover();
  }

  fit() {
    const nodes = [...this.shown.values()], { clientWidth, clientHeight } = this.element;
    if (!nodes.length || !clientWidth) return;
    const xs = nodes.flatMap(({ x, width }) => [x - width / 2, x + width / 2]), ys = nodes.map(({ y }) => y);
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const scale = Math.min(document.fullscreenElement ? 2.4 : 1.35, clientWidth / (right - left + 50), clientHeight / (bottom - top + NODE_HEIGHT + 50));
    this.network.moveTo({ position: { x: (left + right) / 2, y: (top + bottom) / 2 }, scale });
  }

  destroy() {
    this.resizing.disconnect();
    this.network.destroy();
  }
}

export default function ({ data, parentElement, setStateValue }) { // called again whenever the data change
  const root = parentElement.querySelector(".graph");
  (root.graph ??= new Graph(root, Boolean(data.pen))).receive(data, setStateValue);
  return () => { root.graph?.destroy(); root.graph = null; };
}
