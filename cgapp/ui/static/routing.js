// Geometry for graph.js, which is appended to this file. Nodes are pills: { x, y, width }.
const NODE_HEIGHT = 36;

// The distance from a point to a node's outline; negative inside.
function clearance(x, y, node) {
  const radius = NODE_HEIGHT / 2;
  return Math.hypot(Math.max(Math.abs(x - node.x) - node.width / 2 + radius, 0), y - node.y) - radius;
}

// The distance from a node's centre to its outline at an angle, by bisection.
function reach(width, angle) {
  let inside = 0, outside = width;
  while (outside - inside > 0.3) {
    const middle = (inside + outside) / 2;
    if (clearance(middle * Math.cos(angle), middle * Math.sin(angle), { x: 0, y: 0, width }) < 1) inside = middle;
    else outside = middle;
  }
  return outside;
}

// vis-network's `smooth` option for the gentlest curve that passes through the fewest other nodes.
function route(from, to, nodes, paired) {
  const dx = to.x - from.x, dy = to.y - from.y, length = Math.hypot(dx, dy) || 1;
  const near = nodes.filter(node => {
    const along = ((node.x - from.x) * dx + (node.y - from.y) * dy) / length;
    const across = ((node.y - from.y) * dx - (node.x - from.x) * dy) / length;
    return node !== from && node !== to && along > 0 && along < length && Math.abs(across) < 150 + node.width / 2;
  });
  const heights = nodes.map(node => node.y), top = Math.min(...heights) - 38, bottom = Math.max(...heights) + 38;
  let best;
  // Opposite arrows each keep to their own side.
  for (const bend of paired ? [14, 34, 60] : [0, 14, -14, 28, -28, 44, -44, 62, -62, 84, -84]) {
    const roundness = Math.min(0.6, (2.3 * Math.abs(bend)) / length);
    const angle = Math.atan2(dy, dx) - (Math.sign(bend) * roundness * Math.PI) / 2, far = ((1 + roundness) / 2) * length;
    const via = { x: from.x + far * Math.cos(angle), y: from.y + far * Math.sin(angle) };
    const at = (t, axis) => (1 - t) ** 2 * from[axis] + 2 * t * (1 - t) * via[axis] + t ** 2 * to[axis];
    const points = Array.from({ length: 31 }, (_, i) => [at((i + 1) / 32, "x"), at((i + 1) / 32, "y")]);
    const crossed = near.filter(node => points.some(([x, y]) => clearance(x, y, node) < 5)).length;
    const cost = crossed + Math.abs(bend) / 150 + (points.some(([, y]) => y < top || y > bottom) ? 2 : 0);
    if (!best || cost < best.cost) best = { cost, bend, roundness };
    if (cost < 1) break;
  }
  return { enabled: best.bend !== 0, type: best.bend > 0 ? "curvedCW" : "curvedCCW", roundness: best.roundness };
}

// Places for one variable between its parents, on the left, and its children, on the right.
function gathered(centre, parents, children) {
  const places = new Map([[centre.id, { x: 0, y: 0 }]]);
  for (const [side, nodes] of [[-1, parents], [1, children]]) {
    const x = side * (centre.width / 2 + 110 + 6 * nodes.length + Math.max(...nodes.map(node => node.width)) / 2);
    [...nodes].sort((a, b) => a.y - b.y).forEach((node, i) => places.set(node.id, { x, y: 52 * (i - (nodes.length - 1) / 2) }));
  }
  return places;
}
