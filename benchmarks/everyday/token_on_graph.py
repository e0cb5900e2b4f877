"""Move a token along a directed edge from vertex 0. Whoever cannot move loses; endless play is a draw."""

INPUT = "n len(edges)\nedges"
LIMITS = {"n": (1, 200_000), "len(edges)": (0, 400_000), "edges": (0, 199_999)}


def start(n, edges: list[tuple[int, int]]):
    onward = [[] for _ in range(n)]
    for tail, head in edges:
        onward[tail].append(head)
    return onward, 0


def moves(onward: list[list[int]], token):
    for head in onward[token]:
        yield onward, head
