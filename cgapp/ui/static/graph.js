// The interactive graph. With `data.pen` it is an editor; without, a view in which an arrow can be selected.
// With `data.tiering`, a variable that is dropped in a band joins its tier.
// Users' text reaches only textContent and the SVG, in which Python has escaped it.
class Graph {
  pending = []; // edits that Python has not answered yet; they are drawn at once all the same
  number = 0;
  mode = "draw";
  focus = null;
  followed = null; // the selected arrow that the view last turned to
  borrowed = false; // whether the focus came from that arrow, and so ends with it
  gesture = null; // what the pointer has been doing since it went down
  view = { x: 0, y: 0, scale: 1 }; // the point of the drawing that is in the middle

  constructor(root) {
    this.root = root;
    this.element = this.part(".canvas");
    this.element.graph = this;
    this.listening = new AbortController();
    const on = (selector, type, handler) => this.part(selector).addEventListener(type, handler, { signal: this.listening.signal, passive: false });
    on(".canvas", "pointerdown", event => event.button === 0 && event.isPrimary && this.press(event));
    on(".canvas", "pointermove", event => (this.gesture ? this.drag(event) : this.hover(event)));
    for (const type of ["pointerup", "pointercancel"]) on(".canvas", type, event => this.gesture && this.release(event));
    on(".canvas", "pointerleave", () => this.hint());
    on(".canvas", "wheel", event => {
      if (!event.ctrlKey && !event.metaKey) return; // the page still scrolls
      event.preventDefault();
      this.zoom(Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 120), this.pointOf(event));
    });
    on(".tools", "click", ({ target: { dataset } }) => {
      if (dataset.mode) { this.mode = dataset.mode; this.draw(); }
      if (dataset.do === "in" || dataset.do === "out") this.zoom(dataset.do === "in" ? 1.35 : 1 / 1.35, this.view);
      if (dataset.do === "fit") this.fit();
      if (dataset.do === "tidy") { this.focus = null; this.send({ kind: "tidy" }); }
      if (dataset.do === "expand") document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen();
    });
    on("select", "change", ({ target }) => this.focusOn(target.selectedIndex ? this.listed[target.selectedIndex - 1] : null));
    on(".refusal", "click", ({ target }) => { target.hidden = true; });
    this.resizing = new ResizeObserver(() => {
      this.part("[data-do=expand]").textContent = document.fullscreenElement ? "Leave full screen" : "Full screen";
      this.fit();
    });
    this.resizing.observe(this.element);
  }

  part(selector) { return this.root.querySelector(selector); }
  get drawing() { return Boolean(this.data.pen) && this.mode === "draw"; }
  get crowded() { return this.data.names.length > this.data.many; }
  get gathered() { return this.focus !== null && !this.data.pen && this.crowded; }
  pointOf({ clientX, clientY }) { return new DOMPoint(clientX, clientY).matrixTransform(this.sheet.svg.getScreenCTM().inverse()); }

  press(event) {
    this.part(".refusal").hidden = true;
    const start = this.pointOf(event), node = this.sheet.nodeAt(start);
    this.gesture = { start, node, origin: { ...node }, arrow: this.sheet.arrowOf(event.target), moved: false };
    this.element.setPointerCapture(event.pointerId);
  }

  drag(event) {
    const { gesture, sheet } = this, { start, node, origin } = gesture, point = this.pointOf(event);
    const [dx, dy] = [point.x - start.x, point.y - start.y];
    gesture.moved ||= Math.hypot(dx, dy) * this.view.scale > 4;
    if (!gesture.moved) return;
    if (!node) return this.look({ x: this.view.x - dx, y: this.view.y - dy });
    gesture.target?.classList.remove("aimed");
    if (this.drawing) {
      const to = sheet.nodeAt(point);
      gesture.sketch?.remove();
      if (to !== node) gesture.sketch = sheet.sketch(this.data.pen, node, to ?? point);
      gesture.target = to?.element;
    } else {
      sheet.move(node.name, { x: origin.x + dx, y: origin.y + dy });
      if (this.data.tiering) this.hint(this.prospect(node, (gesture.target = sheet.bandAt(node))), "grabbing");
    }
    gesture.target?.classList.add("aimed");
  }

  // What dropping a variable here would do.
  prospect({ name, tier }, band) {
    if (!band) return tier < 0 ? undefined : `Drop to take ${name} out of its tier`;
    if (band.matches(".offer")) return `Drop to start a tier with ${name}`;
    return Number(band.dataset.tier) === tier ? undefined : `Drop to put ${name} in ${band.textContent.toLowerCase()}`;
  }

  release(event) {
    const { node, arrow, moved } = this.gesture, to = this.sheet.nodeAt(this.pointOf(event));
    this.gesture = null;
    if (event.type === "pointercancel") this.draw();
    else if (!moved) this.click(node, arrow);
    else if (node && this.drawing && to && to !== node) this.send({ kind: "add", arrow: [node.name, to.name] });
    else if (node && !this.drawing && !this.gathered) {
      const band = this.sheet.bandAt(node);
      this.send({ kind: "move", name: node.name, place: [node.x, node.y], tier: band ? Number(band.dataset.tier) : null });
    } else this.draw();
  }

  click(node, arrow) {
    if (this.drawing && arrow && !node) this.send({ kind: "remove", arrow: arrow.ends });
    else if (!this.data.pen && node) this.focusOn(node.name === this.focus ? null : node.name);
    else if (!this.data.pen && (arrow || this.data.selected)) this.send({ kind: "select", arrow: arrow?.ends ?? null });
    else this.draw();
  }

  hover(event) {
    const node = this.sheet.nodeAt(this.pointOf(event)), arrow = this.sheet.arrowOf(event.target);
    if (node) this.hint(node.name, this.drawing ? "crosshair" : "grab");
    else this.hint(arrow?.ends.join(" → "), arrow && "pointer");
  }

  hint(text, cursor) {
    const moving = this.data.tiering ? "Drag a variable into a band, or out of all" : "Drag a variable to move it";
    const editing = this.drawing ? "Drag between variables to add an arrow; click one to remove it" : moving;
    const viewing = this.focus === null ? `Click an arrow or a variable${this.crowded ? " to see it up close" : "; drag to move"}` : `Click ${this.focus} to see all variables`;
    this.part(".hint").textContent = text ?? (this.data.pen ? editing : viewing);
    this.element.style.cursor = cursor ?? "";
  }

  focusOn(name) {
    Object.assign(this, { focus: name, borrowed: false });
    if (this.data.focus && name !== null) this.send({ kind: "focus", name });
    else this.draw();
    if (this.data.pen && name !== null) {
      const { x, y } = this.sheet.nodes.get(name);
      this.look({ x, y, scale: 1 });
    } else this.fit();
  }

  send(edit) {
    this.number = Math.max(Date.now(), this.number + 1, this.data.done + 1);
    this.pending.push({ ...edit, number: this.number });
    this.setStateValue("edits", [...this.pending]);
    this.draw();
  }

  receive(data, setStateValue) {
    if (data.focus && data.focus !== this.data?.focus) Object.assign(this, { focus: data.focus, borrowed: false });
    // A refusal outlasts a rerun that changes nothing.
    if (data.refusal || data.svg !== this.data?.svg) Object.assign(this.part(".refusal"), { textContent: data.refusal, hidden: !data.refusal });
    Object.assign(this, { data, setStateValue });
    this.pending = this.pending.filter(edit => edit.number > data.done);
    this.root.style.height = `min(${data.height + 76}px, max(430px, 100vh - ${data.pen ? 220 : 135}px))`; // what the page has above it
    if (!this.gesture) this.draw();
  }

  // Python's drawing, with the unanswered edits and the focus on top.
  draw() {
    const before = this.sheet, sheet = (this.sheet = new Sheet(this.data));
    let selected = this.data.selected ?? null;
    for (const { kind, arrow, name, place } of this.pending) {
      if (kind === "add" && arrow.every(end => sheet.nodes.has(end))) sheet.add(arrow, this.data.pen);
      if (kind === "remove") sheet.remove(arrow);
      if (kind === "select") selected = arrow;
      if (kind === "move" && sheet.nodes.has(name)) sheet.move(name, { x: place[0], y: place[1] });
    }
    if (!sheet.nodes.has(this.focus)) this.focus = null;
    if (this.crowded) this.follow(selected);
    if (this.gathered) sheet.gather(this.focus);
    else if (this.focus !== null && !this.data.pen) sheet.single(this.focus);
    if (this.data.tiering && !this.drawing) sheet.offerTiers(this.data.tiers.length);
    sheet.arrows.get(idOf(selected))?.element.classList.add("chosen");
    sheet.nodes.get(this.focus)?.element.classList.add("aimed");
    this.element.replaceChildren(sheet.svg);
    this.drawTools();

    // A variable that the visitor has just dropped somewhere is no reason to move the view.
    const stayed = ({ name, x, y }) => Math.hypot(before.nodes.get(name)?.x - x, before.nodes.get(name)?.y - y) < 2;
    const same = before?.nodes.size === sheet.nodes.size && before.bands.length === sheet.bands.length;
    if (same && [...sheet.nodes.values()].every(stayed)) this.look();
    else this.fit();
  }

  // An arrow cannot be made out in a crowd, so a newly selected one is shown among its child's neighbours.
  follow(selected) {
    if (idOf(selected) === idOf(this.followed)) return;
    this.followed = selected;
    if (selected && !selected.includes(this.focus)) Object.assign(this, { focus: selected[1], borrowed: !this.data.focus });
    else if (!selected && this.borrowed) this.focus = null;
  }

  drawTools() {
    const { pen, tiering, names, legend } = this.data, select = this.part("select");
    this.listed = names.toSorted((a, b) => a.localeCompare(b, undefined, { numeric: true }));
    select.replaceChildren(new Option(pen ? "Find a variable" : "All variables"), ...this.listed.map(name => new Option(name, name)));
    select.selectedIndex = this.listed.indexOf(this.focus) + 1;
    select.hidden = Boolean(pen) && !this.crowded;
    this.part(".modes").hidden = !pen;
    this.part("[data-mode=move]").textContent = tiering ? "Drag into tiers" : "Move variables";
    for (const button of this.root.querySelectorAll("[data-mode]")) button.ariaPressed = button.dataset.mode === this.mode;
    this.part(".legend").replaceChildren(...legend.map(([sample, words]) => {
      const entry = document.createElement("span");
      entry.append(Object.assign(parsed(sample), { ariaHidden: true }), words);
      return entry;
    }));
    this.hint();
  }

  look(change) {
    const { x, y, scale } = Object.assign(this.view, change), { clientWidth, clientHeight } = this.element;
    if (!clientWidth) return;
    const [width, height] = [clientWidth / scale, clientHeight / scale];
    this.sheet.svg.setAttribute("viewBox", `${x - width / 2} ${y - height / 2} ${width} ${height}`);
    this.sheet.scaleTo(scale);
  }

  // The point `fixed` stays where it is on the screen.
  zoom(factor, fixed) {
    const { x, y, scale } = this.view, next = Math.min(6, Math.max(0.03, scale * factor)), kept = scale / next;
    this.look({ x: fixed.x + kept * (x - fixed.x), y: fixed.y + kept * (y - fixed.y), scale: next });
  }

  fit() {
    const { x, y, width, height } = this.sheet.box, { clientWidth, clientHeight } = this.element;
    const scale = Math.min(document.fullscreenElement ? 2.4 : 1.35, clientWidth / (width + 20), clientHeight / (height + 16));
    this.look({ x: x + width / 2, y: y + height / 2, scale });
  }

  close() {
    this.resizing.disconnect();
    this.listening.abort();
  }
}

export default function ({ data, parentElement, setStateValue }) { // called again whenever the data change
  const root = parentElement.querySelector(".graph");
  (root.graph ??= new Graph(root)).receive(data, setStateValue);
  return () => { root.graph?.close(); root.graph = null; };
}
