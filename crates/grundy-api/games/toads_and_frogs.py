"""Toads and Frogs: toads go right and frogs left, by a step or by a jump over one of the others.

Source: Berlekamp, Conway and Guy, Winning Ways.
"""

from itertools import product


def rewrites(strip: str, old: str, new: str):
    for i in range(len(strip)):
        if strip[i : i + len(old)] == old:
            yield strip[:i] + new + strip[i + len(old) :]


def left_moves(strip: str):
    yield from rewrites(strip, "T.", ".T")
    yield from rewrites(strip, "TF.", ".FT")


def right_moves(strip: str):
    yield from rewrites(strip, ".F", "F.")
    yield from rewrites(strip, ".TF", "FT.")


def legal(strip: str) -> bool:
    return all(square in "TF." for square in strip)


def inputs(size):
    for squares in product("TF.", repeat=size):
        yield "".join(squares)
