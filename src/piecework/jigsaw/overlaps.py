"""Count a piece once, however many photos show it.

Shape alone cannot tell a second sight of a piece from its twin by a die that repeats. A pattern in the print can.
So can its company, which is the same where two photos overlap; and a twin has a cell of its own in the puzzle.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from scipy.cluster.hierarchy import DisjointSet

from piecework.assembly.boards import UNPLACED, Assembly
from piecework.jigsaw.lookalikes import Lookalike
from piecework.jigsaw.pieces import Key, Piece
from piecework.jigsaw.registration import Tracing, shared_sightings
from piecework.jigsaw.sighting import Findings

_SEEDS_TRIED = 3  # For each pair of photos.
_SPARE_DIFFERENCE = 2.2
_RETAKEN_SHARE = 0.3


def find_repeats(
    findings: Sequence[Findings], batches: Sequence[int], lookalikes: Sequence[Lookalike]
) -> dict[Key, Key]:
    """Return the sightings to pass over, each with the better sighting of the same piece."""
    by_photos = defaultdict(list)
    for pair in lookalikes:
        by_photos[pair.first.photo, pair.second.photo].append(pair)
    tracings = [Tracing.of(found) for found in findings]
    links = []
    for (first, second), pairs in by_photos.items():
        attempts = (shared_sightings(seed, tracings[first], tracings[second]) for seed in pairs[:_SEEDS_TRIED])
        shared = next(filter(None, attempts), [])
        shared += _moved(pairs, shared, min(len(findings[each].sightings) for each in (first, second)))
        links += [((first, here), (second, there)) for here, there in shared]

    def is_sound(key: Key) -> bool:
        return findings[key[0]].sightings[key[1]].flaw is None

    def shortcoming(key: Key) -> tuple[bool, int, float]:
        # Of sound sightings, the latest says where the piece lies now.
        return not is_sound(key), -batches[key[0]] * is_sound(key), _poorness(findings, key)

    # A flawed sighting may be a clump, which must not tie the pieces in it to each other.
    same = DisjointSet(key for link in links for key in link)
    for link in links:
        if all(map(is_sound, link)):
            same.merge(*link)
    repeats = {key: min(same.subset(key), key=shortcoming) for key in same}
    ranked = [sorted(link, key=shortcoming) for link in links]
    for better, worse in sorted(ranked, key=lambda link: shortcoming(link[0])):
        if not is_sound(worse) and repeats[worse] == worse:
            repeats[worse] = repeats[better]
    return {key: best for key, best in repeats.items() if best != key}


def namesakes(findings: Sequence[Findings], batches: Sequence[int], repeats: Mapping[Key, Key]) -> dict[Key, Key]:
    """Return each piece that an earlier batch of photos showed too, with the sighting that gave it its name."""

    def seniority(key: Key) -> tuple[int, bool, float]:
        return batches[key[0]], findings[key[0]].sightings[key[1]].flaw is not None, _poorness(findings, key)

    elders: dict[Key, Key] = {}
    for key in sorted(repeats, key=seniority):
        if batches[key[0]] < batches[repeats[key][0]] and findings[key[0]].sightings[key[1]].flaw != "touching":
            elders.setdefault(repeats[key], key)
    return elders


def find_spares(pieces: Sequence[Piece], lookalikes: Sequence[Lookalike], assembly: Assembly) -> dict[Key, Key]:
    """Return the pieces that a complete board has no room for, each with the piece on it that looks just the same."""
    complete = {
        piece.key: number != UNPLACED and assembly.boards[number].complete
        for piece, number in zip(pieces, assembly.board_numbers, strict=True)
    }
    spares: dict[Key, Key] = {}
    for pair in lookalikes:
        keys = pair.first.key, pair.second.key
        if pair.difference < _SPARE_DIFFERENCE and {complete.get(key) for key in keys} == {False, True}:
            spares.setdefault(*sorted(keys, key=complete.__getitem__))
    return spares


def _poorness(findings: Sequence[Findings], key: Key) -> float:
    """Rank sound sightings by how squarely the camera saw them, and the others by how much of them it saw."""
    found = findings[key[0]]
    sighting = found.sightings[key[1]]
    return (
        -sighting.side_px
        if sighting.flaw
        else abs(sighting.centre_px - complex(*found.size_px) / 2) / max(found.size_px)
    )


def _moved(pairs: list[Lookalike], unmoved: list[tuple[int, int]], count: int) -> list[tuple[int, int]]:
    """Return the lookalikes that a pattern proves to be one piece; all the close ones, if one photo is a retake."""
    links = list(unmoved)

    def link(candidates: Iterable[Lookalike]) -> None:
        for pair in candidates:
            if all(pair.first.number != here and pair.second.number != there for here, there in links):
                links.append((pair.first.number, pair.second.number))

    link(pair for pair in pairs if pair.same_print and pair.is_close)
    if len(links) >= _RETAKEN_SHARE * count:
        link(pair for pair in pairs if pair.is_close)
    return links[len(unmoved) :]
