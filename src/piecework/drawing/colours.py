"""One palette for everything that is drawn."""

from collections import Counter
from collections.abc import Iterable, Sequence

Colour = tuple[int, ...]

BACKDROP = (236, 232, 224)
INK = (24, 24, 28)
WHITE = (255, 255, 255)
# From Okabe and Ito's palette, which colour-blind people can tell apart.
GREEN = (0, 158, 115)
AMBER = (240, 200, 50)
RED = (213, 70, 0)
BLUE = (86, 180, 233)

PASTELS = (
    (244, 200, 140),
    (140, 200, 190),
    (232, 150, 138),
    (158, 186, 226),
    (190, 214, 150),
    (204, 170, 204),
    (240, 234, 214),
)


def as_hex(colour: Colour) -> str:
    return "#" + bytes(colour).hex()


def welsh_powell(count: int, edges: Iterable[Sequence[int]], spread_over: int = 1) -> list[int]:
    """Colour a graph greedily, the vertices with most neighbours first. The first few colours are used evenly."""
    neighbours: list[set[int]] = [set() for _ in range(count)]
    for first, second in edges:
        neighbours[first].add(second)
        neighbours[second].add(first)
    colours = [-1] * count
    uses: Counter[int] = Counter()
    for vertex in sorted(range(count), key=lambda each: -len(neighbours[each])):
        taken = {colours[other] for other in neighbours[vertex]}
        free = set(range(len(taken) + spread_over)) - taken
        colours[vertex] = min(free, key=lambda each: (0, uses[each], each) if each < spread_over else (1, 0, each))
        uses[colours[vertex]] += 1
    return colours
