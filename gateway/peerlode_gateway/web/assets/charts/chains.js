// Chains of co-authors between two people, each in a lane: left to right, or downwards on a phone.

import { count } from "../lib/format.js";
import { drawGraph, fitted, NARROW } from "./graph.js";

const ALONG = 108; // the room that a person needs
const ACROSS = 92;
const MOST_LANES = 5;
const BENDS = [0, 0.12, -0.12, 0.22, -0.22, 0.34, -0.34];
const CLEARANCE = 30;

/** Each person's `depth`, from 0 to 1, lies between those of their neighbours. A detour takes the first free lane. */
function lanesOf(chains) {
  const ends = [chains[0].people[0], chains[0].people.at(-1)];
  const spots = new Map(ends.map((person, depth) => [person.id, { person, depth }]));
  const lanes = [];
  for (const { people } of chains) {
    let start = 0;
    people.forEach((person, end) => {
      if (!spots.has(person.id)) return;
      const [from, to] = [people[start], person].map(({ id }) => spots.get(id).depth);
      const detour = people.slice(start + 1, end);
      start = end;
      if (!detour.length) return;
      const span = [Math.min(from, to), Math.max(from, to)];
      const isFree = (taken) => span[0] < span[1] && taken.every(([low, high]) => high <= span[0] || low >= span[1]);
      const lane = lanes.some(isFree) ? lanes.findIndex(isFree) : lanes.push([]) - 1;
      lanes[lane].push(span);
      detour.forEach((person, place) =>
        spots.set(person.id, { person, lane, depth: from + ((to - from) * (place + 1)) / (detour.length + 1) }),
      );
    });
  }
  const depthsIn = (lane) =>
    [0, 1, ...[...spots.values()].filter((spot) => spot.lane === lane).map(({ depth }) => depth)].sort((a, b) => a - b);
  const gaps = lanes.flatMap((_, lane) =>
    depthsIn(lane).map((depth, place, all) => (place ? depth - all[place - 1] : 1)),
  );
  return { spots: [...spots.values()], lanes: lanes.length, steps: Math.ceil(1 / Math.min(1, ...gaps) - 0.01) };
}

/** The least bend with which a link passes nobody else, so that it does not seem to end there. */
function bendOf(from, to, nodes) {
  const others = nodes.filter((node) => node !== from && node !== to);
  const room = (bend) => {
    const points = Array.from({ length: 19 }, (_, place) => (place + 1) / 20).map((t) => {
      const [x, y, aside] = [to.x - from.x, to.y - from.y, 2 * t * (1 - t) * bend];
      return [from.x + t * x - aside * y, from.y + t * y + aside * x];
    });
    return Math.min(
      CLEARANCE,
      ...others.flatMap((node) => points.map(([x, y]) => Math.hypot(node.x - x, node.y + 8 - y))),
    );
  };
  return BENDS.reduce((best, bend) => (room(bend) > room(best) ? bend : best));
}

/** As many chains as fit, with `chosen()` among them and marked. Call its `redraw` when that changes. */
export const chainGraph = (all, chosen) =>
  fitted((width) => {
    const isUpright = width < Math.max(NARROW, ALONG * (chosen().hops.length + 1));
    const fits = ({ lanes, steps }) =>
      isUpright ? lanes * ACROSS <= width && steps <= 6 : lanes <= MOST_LANES && (steps + 1) * ALONG <= width;
    const inOrder = (some) => all.filter((chain) => some.includes(chain));
    const chains = all.reduce(
      (kept, chain) => (fits(lanesOf(inOrder([...kept, chain]))) ? inOrder([...kept, chain]) : kept),
      [chosen()],
    );
    const { spots, lanes, steps } = lanesOf(chains);
    const height = isUpright ? (steps + 1) * ALONG : Math.max(2, lanes) * ACROSS;
    const marked = new Set(chosen().people.map(({ id }) => id));
    const nodes = spots.map(({ person, depth, lane }) => {
      const isEnd = lane === undefined;
      const along = ALONG / 2 + depth * ((isUpright ? height : width) - ALONG);
      const across = (isEnd ? 0.5 : (lane + 0.5) / lanes) * (isUpright ? width : height);
      const [x, y] = isUpright ? [across, along] : [along, across];
      const kind = isEnd ? "main" : marked.has(person.id) ? "chosen" : null;
      return { person, kind, x, y: y - 16, radius: isEnd ? 25 : 18, note: person.affiliation };
    });
    const byId = new Map(nodes.map((node) => [node.person.id, node]));
    const edges = new Map();
    for (const chain of [chosen(), ...chains]) {
      chain.hops.forEach(({ shared_papers }, place) => {
        const [from, to] = [0, 1].map((side) => byId.get(chain.people[place + side].id));
        const key = [from.person.id, to.person.id].sort().join();
        if (edges.has(key)) return;
        const note = `${from.person.name} and ${to.person.name}: ${count(shared_papers, "paper")}`;
        const width = 1.5 + Math.min(3, Math.log2(shared_papers) * 0.7);
        edges.set(key, { from, to, note, width, bend: bendOf(from, to, nodes), kind: chain === chosen() && "chosen" });
      });
    }
    return drawGraph({ label: "The chains of co-authors", width, height, nodes, edges: [...edges.values()].reverse() });
  });
