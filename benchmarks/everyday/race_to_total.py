"""Pick unused numbers 1..n; whoever brings the total to the goal wins."""


def start(n, goal):
    return n, goal, 0


def moves(n, goal, used):
    if goal > 0:
        for k in range(n):
            if not used >> k & 1:
                yield n, goal - k - 1, used | 1 << k
