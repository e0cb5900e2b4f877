"""Take-away: take from 1 to m stones from a heap of n.

Source: Ferguson, Game Theory, part I, section 4.3.
"""


def moves(n, m):
    for take in range(1, min(n, m) + 1):
        yield n - take, m


# The rule
# Proved for every input by `grundy prove`.
def first_wins(n, m) -> bool:
    return n % (m + 1) != 0
