"""The part of a large graph that is worth drawing."""

from collections import Counter

from morrow.graph.values import CITES, LINKS, MENTIONS, Edge, Graph

# Past this many edges at a node, on average, a drawing turns into a ball of wool.
_EDGES_PER_NODE = 1.5
_WEIGHTS = {LINKS: 2, CITES: 3, MENTIONS: 1}
_TYPED_WEIGHT = 1_000


def most_connected(graph: Graph, limit: int) -> Graph:
    """At most `limit` nodes: the ends of typed relations, then what most notes point at, and what joins them."""
    if len(graph.nodes) <= limit:
        return graph
    pull: Counter[str] = Counter()
    for edge in graph.edges:
        pull[edge.target] += _weight(edge)
        pull[edge.subject] += 0 if edge.relation == MENTIONS else _weight(edge) // 2
    by_pull = sorted(graph.edges, key=lambda edge: -min(pull[edge.subject], pull[edge.target]))
    degree: Counter[str] = Counter()
    edges: dict[frozenset[str], Edge] = {}
    for edge in by_pull:
        ends = frozenset([edge.subject, edge.target])
        new = ends - degree.keys()
        crowded = edge.relation in _WEIGHTS and (
            max(degree[end] for end in ends) >= 8 if new else min(degree[end] for end in ends) >= 2
        )
        if len(degree) + len(new) <= limit and ends not in edges and not crowded:
            edges[ends] = edge
            degree.update(ends)
        if len(edges) >= limit * _EDGES_PER_NODE:
            break
    return Graph([node for node in graph.nodes if node.id in degree], list(edges.values()), more=True)


def _weight(edge: Edge) -> int:
    return _WEIGHTS.get(edge.relation, _TYPED_WEIGHT)
