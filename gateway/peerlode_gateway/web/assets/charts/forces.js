// Places a small graph: linked nodes attract, all repel, and then labels are pushed apart. The same input gives the same picture.

const ROUNDS = 300;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const GAP = 6;

function eachPair(nodes, visit) {
  nodes.forEach((a, place) => nodes.slice(place + 1).forEach((b) => visit(a, b)));
}

function settle(nodes, edges) {
  nodes.forEach((node, place) => {
    [node.x, node.y] = [Math.cos, Math.sin].map((side) => Math.sqrt(place) * side(place * GOLDEN_ANGLE));
  });
  const pull = (a, b, force) => {
    const [x, y] = [b.x - a.x, b.y - a.y];
    const distance = Math.hypot(x, y) || 0.01;
    const strength = force(distance) / distance;
    [a.dx, a.dy, b.dx, b.dy] = [a.dx + x * strength, a.dy + y * strength, b.dx - x * strength, b.dy - y * strength];
  };
  for (let round = 0; round < ROUNDS; round++) {
    for (const node of nodes) node.dx = node.dy = 0;
    eachPair(nodes, (a, b) => pull(a, b, (distance) => -1 / distance));
    for (const { from, to, strength } of edges) pull(from, to, (distance) => strength * distance);
    for (const node of nodes.slice(1)) {
      const step = Math.min(0.1, (0.5 * (1 - round / ROUNDS)) / (Math.hypot(node.dx, node.dy) || 1));
      node.x += node.dx * step;
      node.y += node.dy * step;
    }
  }
}

/** Each node's `box` is how far it reaches to a `side`, `above` and `below`. The first node stays in the middle. */
export function place(nodes, edges, width, height) {
  settle(nodes, edges);
  const [wide, high] = ["x", "y"].map((axis) => Math.max(...nodes.map((node) => Math.abs(node[axis])), 0.5));
  for (const node of nodes) {
    node.x = width / 2 + (node.x / wide) * (width / 2 - node.box.side);
    node.y = height / 2 - 14 + (node.y / high) * (height / 2 - 40);
  }
  for (let round = 0; round < ROUNDS; round++) {
    eachPair(nodes, (a, b) => {
      const [upper, lower] = a.y <= b.y ? [a, b] : [b, a];
      const across = a.box.side + b.box.side + GAP - Math.abs(a.x - b.x);
      const down = upper.box.below + lower.box.above + GAP - (lower.y - upper.y);
      if (across <= 0 || down <= 0) return;
      const [axis, overlap] = across < down ? ["x", across] : ["y", down];
      const push = (overlap / 2) * (a[axis] <= b[axis] ? 1 : -1);
      if (a !== nodes[0]) a[axis] -= push;
      b[axis] += push;
    });
    for (const node of nodes) {
      node.x = Math.max(node.box.side, Math.min(width - node.box.side, node.x));
      node.y = Math.max(node.box.above + 3, Math.min(height - node.box.below, node.y));
    }
  }
}
