// One drawing from drawing/network.py, and the changes that cannot wait for the server. graph.js is appended to this file.
// Python finds every arrow's way round the nodes. Here an arrow only follows its ends, with the bend that it has.
const parsed = svg => new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
const idOf = ends => JSON.stringify(ends);
const setAll = (element, attributes) => Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
const numbers = (element, names) => Object.fromEntries(names.map(name => [name, Number(element.getAttribute(name))]));
const boxOf = element => numbers(element.querySelector("rect"), ["x", "y", "width", "height"]);
const holds = (box, { x, y }) => x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;
const outline = ({ x, y, width, height }, across = 0, above = across, below = above) =>
  ({ x: x - width / 2 - across, y: y - height / 2 - above, width: width + 2 * across, height: height + above + below });

function around(boxes) {
  const x = Math.min(...boxes.map(box => box.x)), y = Math.min(...boxes.map(box => box.y));
  return { x, y, width: Math.max(...boxes.map(box => box.x + box.width)) - x, height: Math.max(...boxes.map(box => box.y + box.height)) - y };
}

// Where the line from a node's centre to a point leaves its pill. A bare point has no pill.
function rim({ x, y, width = 0, height = 0 }, towards) {
  const angle = Math.atan2(towards.y - y, towards.x - x), [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const radius = height / 2 + 1, flat = (width - height) / 2, side = radius / Math.abs(sin);
  const reach = side * Math.abs(cos) <= flat ? side : flat * Math.abs(cos) + Math.sqrt(radius ** 2 - (flat * sin) ** 2);
  return { x: x + reach * cos, y: y + reach * sin };
}

// Stretch an arrow from one node to another.
function stretch(arrow, from, to, bend = Number(arrow.dataset.bend)) {
  const direction = Math.atan2(to.y - from.y, to.x - from.x);
  const aside = (a, b, far) => ({ x: (a.x + b.x) / 2 - far * Math.sin(direction), y: (a.y + b.y) / 2 + far * Math.cos(direction) });
  const aim = aside(from, to, 2 * bend), start = rim(from, aim), tip = rim(to, aim), control = aside(start, tip, 1.4 * bend);
  const heading = Math.atan2(tip.y - control.y, tip.x - control.x), head = arrow.querySelector("polygon"), back = head.points[1].x;
  const path = `M${start.x},${start.y} Q${control.x},${control.y} ${tip.x + back * Math.cos(heading)},${tip.y + back * Math.sin(heading)}`;
  for (const line of arrow.querySelectorAll(":scope > path")) line.setAttribute("d", path);
  head.setAttribute("transform", `translate(${tip.x},${tip.y}) rotate(${(heading * 180) / Math.PI})`);
  const mark = ["x", "y"].map(axis => 0.42 * start[axis] + 0.46 * control[axis] + 0.12 * tip[axis]);
  arrow.querySelector(".mark")?.setAttribute("transform", `translate(${mark})`);
}

// Variables are keys of Maps, never of objects, so that any name will do.
class Sheet {
  nodes = new Map(); // name → { element, name, tier, x, y, width, height }
  arrows = new Map(); // idOf(ends) → { element, ends }

  constructor({ svg, names, tiers }) {
    this.svg = document.adoptNode(parsed(svg));
    this.svg.querySelectorAll(".node").forEach((element, index) => {
      const { e: x, f: y } = element.transform.baseVal[0].matrix, name = names[index];
      this.nodes.set(name, { ...boxOf(element), element, name, x, y, tier: tiers.findIndex(tier => tier.includes(name)) });
    });
    for (const element of this.svg.querySelectorAll(".arrow")) this.adopt(element, element.dataset.ends.split(" ").map(index => names[index]));
  }

  get bands() { return [...this.svg.querySelectorAll(".band")]; }
  get box() { return around([...[...this.nodes.values()].map(node => outline(node, 14, 22)), ...this.bands.map(boxOf)]); }
  nodeAt(point) { return [...this.nodes.values()].findLast(node => holds(outline(node, 2), point)); }
  bandAt(point) { return this.bands.find(band => holds(boxOf(band), point)); }
  arrowOf(element) { return [...this.arrows.values()].find(arrow => arrow.element.contains(element)); }
  arrowsAt(name) { return [...this.arrows.values()].filter(({ ends }) => ends.includes(name)); }

  // An unseen wide copy of its line makes an arrow easy to hit.
  adopt(element, ends) {
    const line = element.querySelector("path"), target = line.cloneNode();
    element.style.setProperty("--thickness", `${line.getAttribute("stroke-width")}px`);
    target.classList.add("target");
    element.append(target);
    this.arrows.set(idOf(ends), { element, ends });
  }

  // A copy of the arrow in `sample`, below the nodes.
  sketch(sample, from, to) {
    const element = document.adoptNode(parsed(sample).querySelector(".arrow"));
    this.svg.querySelector(".node").before(element);
    stretch(element, from, to);
    return element;
  }

  add(ends, sample) {
    if (!this.arrows.has(idOf(ends))) this.adopt(this.sketch(sample, ...ends.map(name => this.nodes.get(name))), ends);
  }

  remove(ends) {
    this.arrows.get(idOf(ends))?.element.remove();
    this.arrows.delete(idOf(ends));
  }

  move(name, { x, y }, bend) {
    Object.assign(this.nodes.get(name), { x, y }).element.setAttribute("transform", `translate(${x},${y})`);
    for (const { element, ends } of this.arrowsAt(name)) stretch(element, ...ends.map(end => this.nodes.get(end)), bend);
  }

  band(box, label, tier) {
    const [band, rectangle, text] = ["g", "rect", "text"].map(tag => document.createElementNS(this.svg.namespaceURI, tag));
    setAll(band, { class: "band", "data-tier": tier });
    setAll(rectangle, { ...box, rx: 10 });
    setAll(text, { x: box.x + box.width / 2, y: box.y + box.height - 9 });
    text.textContent = label;
    band.append(rectangle, text);
    this.svg.prepend(band);
    return band;
  }

  // Empty bands on either side, where a variable can start a tier.
  offerTiers(count) {
    const all = this.box, { y, height } = count ? around(this.bands.map(boxOf)) : all, width = 92;
    this.band({ x: all.x - width - 10, y, width, height }, count ? "Earlier tier" : "First tier", -1).classList.add("offer");
    if (count) this.band({ x: all.x + all.width + 10, y, width, height }, "Later tier", count).classList.add("offer");
  }

  // Fade all that does not touch one variable.
  single(name) {
    const own = this.arrowsAt(name), near = new Set([name, ...own.flatMap(({ ends }) => ends)]);
    for (const arrow of this.arrows.values()) arrow.element.classList.toggle("faded", !own.includes(arrow));
    for (const node of this.nodes.values()) node.element.classList.toggle("faded", !near.has(node.name));
  }

  // Keep only one variable, between its parents on the left and its children on the right.
  gather(name) {
    this.single(name);
    for (const items of [this.nodes, this.arrows]) for (const [key, { element }] of items) if (element.matches(".faded")) { element.remove(); items.delete(key); }
    for (const band of this.bands) band.remove();
    const centre = this.nodes.get(name), own = this.arrowsAt(name);
    const side = end => own.filter(({ ends }) => ends[1 - end] === name).map(({ ends }) => this.nodes.get(ends[end]));
    for (const [sign, nodes] of [[0, [centre]], [-1, side(0)], [1, side(1)]]) {
      const x = sign * (centre.width / 2 + 110 + 6 * nodes.length + Math.max(...nodes.map(node => node.width)) / 2);
      nodes.sort((a, b) => a.tier - b.tier || a.y - b.y);
      const tiers = [...new Set(nodes.map(node => node.tier))], heights = nodes.map((node, row) => 52 * row + 30 * tiers.indexOf(node.tier));
      nodes.forEach((node, row) => this.move(node.name, { x, y: heights[row] - heights.at(-1) / 2 }, 0));
      for (const tier of tiers.filter(tier => tier >= 0)) {
        this.band(around(nodes.filter(node => node.tier === tier).map(node => outline(node, 12, 10, 28))), `Tier ${tier + 1}`, tier);
      }
    }
  }

  // Seen from afar, names fill their pills and lines thicken, so that both stay legible for longer.
  scaleTo(scale) {
    const size = Math.min(24, Math.max(15, Math.round(12 / scale)));
    this.svg.style.setProperty("--far", Math.min(2.4, Math.max(1, 0.55 / scale)));
    if (size === this.size) return;
    this.svg.style.setProperty("--name-size", `${(this.size = size)}px`);
    const texts = [...this.nodes.values()].map(({ element, width }) => [element.querySelector("text"), width - 12]);
    for (const [text] of texts) text.removeAttribute("textLength");
    const tooLong = texts.filter(([text, room]) => text.getComputedTextLength() > room);
    for (const [text, room] of tooLong) setAll(text, { textLength: room, lengthAdjust: "spacingAndGlyphs" });
  }
}
