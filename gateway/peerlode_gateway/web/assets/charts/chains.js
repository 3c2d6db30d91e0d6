// Chains of co-authors between two people, in layers: left to right, or downwards on a phone.

import { count } from "../lib/format.js";
import { drawGraph, fitted } from "./graph.js";

const ALONG = 112; // the room that a person needs
const ACROSS = 88;

/** Those with the same distance from the source share a layer. The target has the last. */
function layersOf(chains) {
  const depths = new Map();
  const last = Math.max(...chains.map(({ hops }) => hops.length));
  for (const { people } of chains) {
    people.forEach((person, place) => {
      const depth = Math.round((place * last) / (people.length - 1));
      if (!depths.has(person.id)) depths.set(person.id, { person, depth });
    });
  }
  const layers = Array.from({ length: last + 1 }, () => []);
  for (const node of depths.values()) layers[node.depth].push(node);
  return layers.filter((layer) => layer.length);
}

/** As many chains as fit, with `chosen()` among them and marked. Call its `redraw` when that changes. */
export const chainGraph = (all, chosen) =>
  fitted((width) => {
    const isUpright = width < ALONG * (Math.max(...all.map(({ hops }) => hops.length)) + 1) || width < 480;
    const room = isUpright ? Math.floor(width / ACROSS) : 6;
    let chains = all;
    while (chains.length > 1 && layersOf(chains).some((layer) => layer.length > room)) {
      const dropped = chains.findLast((chain) => chain !== chosen());
      chains = chains.filter((chain) => chain !== dropped);
    }
    const layers = layersOf(chains);
    const height = isUpright
      ? layers.length * ALONG
      : Math.max(2, ...layers.map((layer) => layer.length)) * ACROSS + 10;
    const marked = new Set(chosen().people.map(({ id }) => id));
    const nodes = layers.flatMap((layer, depth) =>
      layer.map(({ person }, place) => {
        const [along, across] = [(depth + 0.5) / layers.length, (place + 0.5) / layer.length];
        const isEnd = depth === 0 || depth === layers.length - 1;
        const [x, y] = isUpright ? [across, along] : [along, across];
        const kind = isEnd ? "main" : marked.has(person.id) ? "chosen" : null;
        return {
          person,
          depth,
          kind,
          x: x * width,
          y: y * height - 16,
          radius: isEnd ? 25 : 18,
          note: person.affiliation,
        };
      }),
    );
    const byId = new Map(nodes.map((node) => [node.person.id, node]));
    const edges = new Map();
    for (const chain of [chosen(), ...chains]) {
      chain.hops.forEach(({ shared_papers }, place) => {
        const [from, to] = [0, 1].map((side) => byId.get(chain.people[place + side].id));
        const key = [from.person.id, to.person.id].sort().join();
        const note = `${from.person.name} and ${to.person.name}: ${count(shared_papers, "paper")}`;
        const bend = Math.abs(from.depth - to.depth) === 1 ? 0 : 0.14; // around those who stand between
        const width = 1.5 + Math.min(3, Math.log2(shared_papers) * 0.7);
        if (!edges.has(key)) edges.set(key, { from, to, note, bend, width, kind: chain === chosen() && "chosen" });
      });
    }
    return drawGraph({ label: "The chains of co-authors", width, height, nodes, edges: [...edges.values()].reverse() });
  });
