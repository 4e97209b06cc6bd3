// The graph of one project. Picking an edge opens the note that it comes from.

import { fill, h, marking, rendered } from "../dom.js";
import { KIND_TONES, draw, relationOf } from "../drawing.js";
import * as parts from "../parts.js";
import { call } from "../rpc.js";
import { sourceLine } from "../source.js";
import { href, hrefWith } from "../state.js";

const { ago, chip, counted, empty, facts, noteLink, withCode } = parts;
const NODES = 45;
const NODES_ON_A_PHONE = 12;

export default async function graphView(params) {
  const { entity = "", as_of: asOf = "" } = params;
  const project = parts.chosenProject(params);
  const query = { project, as_of: asOf, limit: innerWidth > 760 ? NODES : NODES_ON_A_PHONE };
  const asked = entity ? call("graph/neighbourhood", { ...query, entity }) : call("graph/overview", query);
  const graph = await asked.catch((error) => ({ error, nodes: [] }));
  const bar = toolbar(project, entity, asOf);
  if (!graph.nodes.length) return { element: h("div", bar, nothing(graph.error)) };

  const [canvas, side] = [h("div.box.canvas", { role: "img", "aria-label": "The graph" }), h("aside")];
  const inspector = new Inspector(graph, project, pick);
  let drawing;
  function pick(picked) {
    const hadFocus = side.contains(document.activeElement);
    drawing.highlight(picked);
    fill(side, inspector.describe(picked));
    if (hadFocus) side.querySelector("a, button")?.focus();
  }
  return {
    element: h("div", bar, h("div.graph", canvas, side)),
    shown() {
      drawing = draw(canvas, graph, pick);
      pick(entity ? { node: graph.nodes[0] } : {});
    },
    restyle: () => drawing.restyle(),
    close: () => drawing.destroy(),
    keys: { Escape: () => pick({}), "/": () => bar.querySelector("input").select() },
  };
}

function toolbar(project, entity, asOf) {
  const set = (name) => (event) => (location.hash = hrefWith({ project, [name]: event.target.value }));
  const find = { type: "search", placeholder: "Find an entity", "aria-label": "Entity", "data-key": "entity" };
  return h(
    "div.bar.wraps",
    h("h1", entity ? [h("a", { href: hrefWith({ entity: "" }) }, "Graph"), ` / ${entity}`] : "Graph"),
    h("input", { ...find, value: entity, onchange: set("entity") }),
    h("label.muted", "As of ", h("input", { type: "date", value: asOf, "data-key": "as-of", onchange: set("as_of") })),
    parts.projectSelect(project, (event) => (location.hash = href("graph", { project: event.target.value }))),
  );
}

function nothing(error) {
  if (error) return empty(error.message, withCode(error.hint));
  return empty("Nothing is connected yet", withCode("`[[Links]]`, file paths and relations in this project’s notes make the graph."));
}

/** The side panel. It lists all that is drawn, so the graph can be walked by keyboard too. */
class Inspector {
  constructor(graph, project, pick) {
    Object.assign(this, { graph, project, pick });
    this.nodes = new Map(graph.nodes.map((node) => [node.id, node]));
  }

  describe({ node, edge }) {
    if (!node && !edge) return this.everything();
    return [parts.button("← All", () => this.pick({}), "quiet"), node ? this.node(node) : this.edge(edge)];
  }

  everything() {
    const { nodes, edges, more } = this.graph;
    const kinds = [...new Set(nodes.map(({ kind }) => kind))];
    return [
      facts(`${more ? "The best connected " : ""}${counted(nodes.length, "node")}`, counted(edges.length, "edge")),
      h("div.legend", kinds.map((kind) => chip(kind, KIND_TONES[kind]))),
      h("div.rows", nodes.map((node) => this.choice(node.name, { node }))),
    ];
  }

  node(node) {
    const edges = this.graph.edges.filter(({ from, to }) => [from, to].includes(node.id));
    const row = (edge) => {
      const relation = h("span.muted", relationOf(edge));
      const words = edge.from === node.id ? [relation, " ", this.name(edge.to)] : [this.name(edge.from), " ", relation, " it"];
      return this.choice(words, { edge });
    };
    return [
      h("div.title", h("h2", node.name), chip(node.kind, KIND_TONES[node.kind])),
      node.description && h("p.muted", withCode(node.description)),
      facts(
        h("a", { href: hrefWith({ project: this.project, entity: node.name }) }, "Show all around it"),
        node.kind === "note" && noteLink({ name: node.name, project: this.project }, "Open note"),
      ),
      h("div.rows", edges.map(row)),
    ];
  }

  edge(edge) {
    const address = { name: edge.note, scope: edge.scope, project: this.project };
    const source = h("div.box.excerpt", { tabindex: 0 });
    const show = (note) => {
      fill(source, marking(rendered(note.html), [this.name(edge.from), this.name(edge.to)]));
      source.scrollTop = (source.querySelector("mark")?.offsetTop ?? 0) - source.clientHeight / 3;
    };
    call("browse/note", address).then(show, (error) => fill(source, h("p.notice", error.message)));
    return [
      h("h2", this.name(edge.from), h("span.muted", ` ${relationOf(edge)} `), this.name(edge.to)),
      facts(edge.since && ["Since ", ago(edge.since)], edge.until && ["until ", ago(edge.until)]),
      edge.session && sourceLine(edge),
      h("p", "From ", noteLink(address)),
      source,
    ];
  }

  name(id) {
    return this.nodes.get(id).name;
  }

  choice(label, picked) {
    return parts.button(label, () => this.pick(picked), "choice");
  }
}
