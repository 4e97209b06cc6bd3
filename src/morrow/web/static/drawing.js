// Drawing a graph with Cytoscape, in the page's own colours.

import { h } from "./dom.js";
import cytoscape from "./vendor/cytoscape/cytoscape.esm.min.js";

export const KIND_TONES = { note: "accent", service: "green", tool: "amber", file: "teal", person: "pink", concept: "plain" };
const LABEL_LENGTH = 30;
const MARGIN = 24;
const MOST_ZOOM_WHEN_FITTED = 1.1;

/** `onPick` gets `{node}`, `{edge}`, or `{}` for the background. The container must be on the page. */
export function draw(container, { nodes, edges }, onPick) {
  const elements = [
    ...nodes.map((node) => ({ data: { id: node.id, label: label(node), kind: node.kind, node } })),
    ...edges.map((edge) => ({ data: { source: edge.from, target: edge.to, label: edge.relation, edge } })),
  ];
  const graph = cytoscape({ container, elements, style: styles(), minZoom: 0.2, maxZoom: 2.5, layout: { name: "circle" } });
  arrange(graph);
  graph.on("tap", ({ target }) => onPick(target === graph ? {} : target.data()));
  graph.on("mouseover mouseout", "node, edge", ({ type }) => container.classList.toggle("pointing", type === "mouseover"));
  return {
    destroy: () => graph.destroy(),
    restyle: () => graph.style(styles()),
    highlight({ node, edge }) {
      const picked = graph.filter((each) => (node ? each.data("node") === node : edge && each.data("edge") === edge));
      const near = picked.closedNeighborhood().union(picked.connectedNodes());
      graph.elements().removeClass("near far");
      if (picked.length) graph.elements().difference(near.addClass("near")).addClass("far");
    },
  };
}

function arrange(graph) {
  graph.layout({ name: "cose", animate: false, nodeDimensionsIncludeLabels: true, idealEdgeLength: 40, componentSpacing: 30 }).run();
  graph.fit(MARGIN);
  if (graph.zoom() > MOST_ZOOM_WHEN_FITTED) graph.zoom(MOST_ZOOM_WHEN_FITTED).center();
}

function label({ name, kind }) {
  const short = kind === "file" ? name.split("/").at(-1) : name;
  const cut = short.length > LABEL_LENGTH ? `${short.slice(0, LABEL_LENGTH - 1)}…` : short;
  // A zero-width space lets a long name wrap.
  return cut.replace(/[-_/]/g, "$&\u200b");
}

/** A canvas cannot read CSS variables, so each is resolved through an element. */
function colour(variable) {
  const probe = document.body.appendChild(h("i", { style: { color: `var(--${variable})` } }));
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  return resolved;
}

function styles() {
  const text = { "font-family": getComputedStyle(document.body).fontFamily, color: colour("text") };
  const backed = { "text-background-color": colour("surface"), "text-background-opacity": 0.85, "text-background-padding": 1 };
  const size = (node) => 9 + 3 * Math.sqrt(node.degree());
  const line = (name) => ({ "line-color": colour(name), "target-arrow-color": colour(name) });
  const rules = {
    node: { ...text, ...backed, width: size, height: size, label: "data(label)", "font-size": 12, "text-wrap": "wrap", "text-max-width": 105, "text-valign": "bottom", "text-margin-y": 3 },
    edge: { ...line("muted"), width: 1.2, "line-opacity": 0.4, "curve-style": "bezier", "target-arrow-shape": "triangle", "arrow-scale": 0.8 },
    "edge.near": { ...line("accent"), ...text, ...backed, color: colour("muted"), "line-opacity": 1, label: "data(label)", "font-size": 10 },
    ".far": { opacity: 0.18 },
  };
  for (const [kind, tone] of Object.entries(KIND_TONES)) {
    rules[`node[kind = "${kind}"]`] = { "background-color": colour(tone === "plain" ? "muted" : tone) };
  }
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
