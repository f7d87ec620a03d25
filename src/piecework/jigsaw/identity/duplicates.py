"""Count a piece once, however many photos show it.

Shape alone cannot tell a second view of a piece from its twin by a die that repeats. A pattern in the print can.
So can its company, which is the same where two photos overlap; and a twin has a cell of its own in the puzzle.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from scipy.cluster.hierarchy import DisjointSet

from piecework.jigsaw.detect.detection import Detections, Key
from piecework.jigsaw.detect.photos import DetectedPhotos
from piecework.jigsaw.identity.parts import SharedPart
from piecework.jigsaw.identity.registration import Tracing, shared_detections
from piecework.jigsaw.identity.resemblance import Resemblance

_MOST_PHOTO_PAIRS = 1000  # Bounds the time. Beyond the likeliest so many, only a close resemblance is followed up.
# Tuned on simulated photos that overlap.
_SEEDS_TRIED = 3  # For each pair of photos.
_SURPLUS_DIFFERENCE = 2.2  # A piece left over from a complete board is a second view if it differs by less.
_MOVED_SHARE = 0.3  # A photo is a retake if this share of the pieces is seen again in other places...
_RETAKEN_SHARE = 0.6  # ...or this share is seen again at all.
_SHUFFLED_SHARE, _LEAST_SHUFFLED = 0.85, 5  # Twins from one die are seldom so many of two photos.


def find_duplicates(
    detections: Sequence[Detections], batches: Sequence[int], resemblances: Sequence[Resemblance]
) -> dict[Key, Key]:
    """Return the detections to pass over, each with the better detection of the same piece.

    The resemblances come with the closest first.
    """
    by_photos = defaultdict(list)
    for pair in resemblances:
        by_photos[pair.first[0], pair.second[0]].append(pair)
    tracings = {photo: Tracing.of(detections[photo]) for photo in set().union(*by_photos)}
    links = []
    for rank, ((first, second), pairs) in enumerate(by_photos.items()):
        seeds = [pair for pair in pairs[:_SEEDS_TRIED] if pair.is_close or rank < _MOST_PHOTO_PAIRS]
        attempts = (shared_detections(seed, tracings[first], tracings[second]) for seed in seeds)
        shared = next(filter(None, attempts), [])
        shared += _moved(pairs, shared, min(len(detections[each].pieces) for each in (first, second)))
        links += [((first, here), (second, there)) for here, there in shared]

    def is_sound(key: Key) -> bool:
        return detections[key[0]].pieces[key[1]].flaw is None

    def shortcoming(key: Key) -> tuple[bool, int, float]:
        # Of sound detections, the latest says where the piece lies now.
        return not is_sound(key), -batches[key[0]] * is_sound(key), _poorness(detections, key)

    # A flawed detection may be a clump, which must not tie the pieces in it to each other.
    same = DisjointSet(key for link in links for key in link)
    for link in links:
        if all(map(is_sound, link)):
            same.merge(*link)
    duplicates = {key: min(same.subset(key), key=shortcoming) for key in same}
    ranked = [sorted(link, key=shortcoming) for link in links]
    for better, worse in sorted(ranked, key=lambda link: shortcoming(link[0])):
        if not is_sound(worse) and duplicates[worse] == worse:
            duplicates[worse] = duplicates[better]
    return {key: best for key, best in duplicates.items() if best != key}


def chain_duplicates(earlier: Mapping[Key, Key], later: Mapping[Key, Key]) -> dict[Key, Key]:
    """Return both as one. A detection that stood for others hands them on when it is passed over in its turn."""
    onward = {key: earlier.get(best, best) for key, best in later.items() if key not in earlier}
    onward = {key: best for key, best in onward.items() if best not in onward}
    return {key: onward.get(best, best) for key, best in earlier.items()} | onward


def name_pieces(
    detected: DetectedPhotos, letters: Sequence[str], batches: Sequence[int], duplicates: Mapping[Key, Key]
) -> dict[Key, str]:
    """Name each detection by its photo's letter and its number, as B7, or as B-1 for a part.

    A piece that an earlier batch of photos showed too keeps the name that it had then.
    """

    def seniority(key: Key) -> tuple[int, bool, float]:
        return batches[key[0]], detected.at(key).flaw is not None, _poorness(detected.detections, key)

    earliest: dict[Key, Key] = {}
    for key in sorted(duplicates.keys() - detected.parts.keys(), key=seniority):
        if batches[key[0]] < batches[duplicates[key][0]] and detected.at(key).flaw != "touching":
            earliest.setdefault(duplicates[key], key)

    def name(photo: int, number: int) -> str:
        loose_count = len(detected.detections[photo].pieces)
        return (
            f"{letters[photo]}{number + 1}" if number < loose_count else f"{letters[photo]}-{number - loose_count + 1}"
        )

    return {key: name(*earliest.get(key, key)) for key in detected.keys}


def surplus_duplicates(resemblances: Sequence[Resemblance], is_on_complete_board: Mapping[Key, bool]) -> dict[Key, Key]:
    """Return the pieces that a complete board has no room for, each with the piece on it that looks just the same."""
    surplus: dict[Key, Key] = {}
    for pair in resemblances:
        keys = pair.first, pair.second
        if pair.difference < _SURPLUS_DIFFERENCE and {is_on_complete_board.get(key) for key in keys} == {False, True}:
            surplus.setdefault(*sorted(keys, key=is_on_complete_board.__getitem__))
    return surplus


def superseded_parts(
    detected: DetectedPhotos, batches: Sequence[int], shared_parts: Sequence[SharedPart]
) -> dict[Key, Key]:
    """Return the further views of each part, each with the one that stands for it: the latest, and then the largest."""
    parts, same = detected.parts, DisjointSet(detected.parts)
    for shared in shared_parts:
        same.merge(shared.first, shared.second)
    best = {
        key: max(
            sorted(same.subset(key)),
            key=lambda view: (batches[view[0]], parts[view].area_px2 / parts[view].side_px ** 2),
        )
        for key in parts
    }
    return {key: view for key, view in best.items() if key != view}


def _poorness(detections: Sequence[Detections], key: Key) -> float:
    """Rank sound detections by how squarely the camera saw them, and the others by how much of them it saw."""
    found = detections[key[0]]
    detection = found.pieces[key[1]]
    return (
        -detection.side_px
        if detection.flaw
        else abs(detection.centre_px - complex(*found.size_px) / 2) / max(found.size_px)
    )


def _moved(pairs: list[Resemblance], unmoved: list[tuple[int, int]], count: int) -> list[tuple[int, int]]:
    """Return the resemblances that a pattern proves to be one piece; all the close ones, if one photo is a retake."""
    links = list(unmoved)

    def link(candidates: Iterable[Resemblance]) -> None:
        for pair in candidates:
            if all(pair.first[1] != here and pair.second[1] != there for here, there in links):
                links.append((pair.first[1], pair.second[1]))

    link(pair for pair in pairs if pair.same_print and pair.is_close)
    # Photos that merely overlap share unmoved pieces too, and blank ones have no pattern to go by.
    is_retake = len(links) - len(unmoved) >= _MOVED_SHARE * count or len(links) >= _RETAKEN_SHARE * count
    close = [pair for pair in pairs if pair.is_close]
    close_count = min(len({pair.first for pair in close}), len({pair.second for pair in close}))
    if is_retake or close_count >= max(_SHUFFLED_SHARE * count, _LEAST_SHUFFLED):
        link(close)
    return links[len(unmoved) :]
