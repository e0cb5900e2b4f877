"""Cat and Mouse: on a graph, the mouse runs from vertex 1 for the hole at 0, and the cat chases from 2.

The cat may not enter the hole, and wins by meeting the mouse. An endless chase is a draw.

Source: LeetCode 913.
"""

from itertools import combinations, compress, product

from grundy import LOSS, WIN

PLAYERS = "Mouse", "Cat", "Draw"
HOLE = 0

Graph = list[list[int]]


def moves(graph: Graph, mouse, cat, cats_turn: bool):
    if cats_turn:
        return [(graph, mouse, v, False) for v in graph[cat] if v != HOLE]
    return [(graph, v, cat, True) for v in graph[mouse]]


def ending(graph: Graph, mouse, cat, cats_turn: bool):
    if mouse == HOLE:
        return LOSS if cats_turn else WIN
    if mouse == cat:
        return WIN if cats_turn else LOSS
    return None


def start(graph: Graph):
    return graph, 1, 2, False


def legal(graph: Graph) -> bool:
    return len(graph) >= 3 and all(graph) and graph[2] != [HOLE]


def inputs(size: int):
    pairs = list(combinations(range(size), 2))
    for present in product((False, True), repeat=len(pairs)):
        graph = [[] for _ in range(size)]
        for a, b in compress(pairs, present):
            graph[a].append(b)
            graph[b].append(a)
        yield graph
