"""Nim, with heaps drawn as matches and the answer given in words."""


def moves(heaps: list[int]):
    for i, heap in enumerate(heaps):
        for left in range(heap):
            yield [*heaps[:i], left, *heaps[i + 1 :]]


def read():
    while (line := input().strip()) != "END":
        yield [len(heap) for heap in line.split()]


def write(heaps, moves):
    for after in moves:
        for place, (had, left) in enumerate(zip(heaps, after), 1):
            if had != left:
                return f"take {had - left} from heap {place}"
    return "resign"
