"""Share the cardboard in a view among loose pieces and built parts. Things that touch share a face, but not a core."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.ndimage import find_objects

from piecework.core.arrays import Bools, Floats, Ints
from piecework.core.rasters import distance_to, edge_pixels, resize
from piecework.jigsaw.detect.segmenter import CERTAIN_LOG_ODDS, Planes
from piecework.jigsaw.detect.splitting import nearest_label, split_pinched

_MARGIN_PX = 4  # Round a region, in its window.
_LOG_ODDS_PER_PX = 2  # How steeply a shared face falls off at the line midway between two cores.
# These were tuned on the real photos of docs/figures.md. Lengths are in sides.
_LEAST_CORE_AREA = 0.04  # In square sides.
_SCRAP_CORES = 0.3  # A core of less than this many typical ones, beside a larger core, is a tab of it.
_ONE_PIECE_CORES = 1.3  # A face with less core than this is one piece.
_LEAST_PART_CORES = 1.5  # Nothing smaller is a part.
_SURE_PART_CORES = 1.8  # Up to this, a bold print on one large piece can look like a seam.
_DOUBTED_LOG_ODDS = 3.0  # How built a region must look if its size leaves doubt...
_EXPECTED_LOG_ODDS = -2.5  # ...and if it is far larger than pieces that all have one size.
_LARGEST_PIECE_CORES = 3.0  # Where sizes vary, anything smaller may be one piece.
_UNIFORM_QUARTILE_RATIO = 1.4  # The upper quartile of the cores' areas over the lower, below which they have one size.
_VARIED_DECILE_RATIO = 1.33  # The median over the first decile, which pieces that touch do not change.
_SEAMED_AREA = (3.2, 20.0)  # In square sides. A pair may hide its one seam, and a larger face is no one piece.
_LEAST_SEAM_SHARE = 0.03  # Of the pixels of a face in that range, for it to be a part.
_LEAST_PIECES_FOR_SIZE = 3  # With fewer loose pieces in view, the scale says how large a piece is.
_LEAST_PIECES_FOR_VARIETY = 12
_JOINED_CONTACT = 1.35  # Joins a piece to a part. It is longer than a flat side, and shorter than one with a tab.
_BUILT_CONTACT = 0.3  # Joins two parts.


@dataclass(frozen=True, slots=True, kw_only=True)
class Region:
    """One loose piece, one built part, or several pieces that could not be told apart."""

    log_odds: Floats  # In a window of the view: above zero on the region alone.
    origin_px: complex  # Where the window starts.
    is_built: bool
    certainty: float  # The mean log-odds of its core.


@dataclass(frozen=True, slots=True)
class _CoreSizes:
    """How large the cores of the loose pieces are. With few in view, they are neither uniform nor varied."""

    typical_px2: float
    are_uniform: bool = False
    are_varied: bool = False  # As in a random cut, where a large piece must not be taken for two.


def find_regions(planes: Planes, side_px: float) -> Iterator[Region]:
    """Yield every region, each in time that is in proportion to its own size."""
    is_face = planes.face > 0
    is_core = (planes.core > 0) & is_face
    faces = np.asarray(cv2.connectedComponents(is_face.view(np.uint8))[1], np.int32)
    built = _built_log_odds(planes, faces, side_px)
    is_built = built > 0
    sizes = _loose_core_sizes(is_core, is_built, side_px)
    for label, box in enumerate(find_objects(faces), start=1):
        window = _widened(box)
        own_face = faces[window] == label
        cores = _label_cores(is_core[window] & own_face, _LEAST_CORE_AREA * side_px**2)
        if not cores.any():
            continue
        cores = _settle_cores(cores, own_face, is_built[window], sizes, side_px)
        face = np.where(own_face | (faces[window] == 0), planes.face[window], -1)
        for part, log_odds, own_core in _share_face(face, own_face, cores):
            needed_log_odds = _log_odds_for_part(own_core.sum() / sizes.typical_px2, sizes)
            yield Region(
                log_odds=log_odds,
                origin_px=complex(window[1].start + part[1].start, window[0].start + part[0].start),
                is_built=bool(np.median(built[window][part][own_core]) > needed_log_odds),
                certainty=float(planes.core[window][part][own_core].mean()),
            )


def _built_log_odds(planes: Planes, faces: Ints, side_px: float) -> Floats:
    """Return the network's opinion, overruled on faces that show no seam: those are large pieces with fine fingers."""
    half_faces = faces[::2, ::2]
    counts = np.bincount(half_faces.ravel())
    seam_counts = np.bincount(half_faces[planes.seam > 0], minlength=len(counts))
    areas = counts / (side_px / 2) ** 2
    is_seamless = (seam_counts < _LEAST_SEAM_SHARE * counts) & (areas > _SEAMED_AREA[0]) & (areas < _SEAMED_AREA[1])
    built = np.where(is_seamless[half_faces], np.float32(-CERTAIN_LOG_ODDS), planes.built)
    return resize(built, faces.shape[::-1], cv2.INTER_NEAREST)


def _log_odds_for_part(area_in_cores: float, sizes: _CoreSizes) -> float:
    """Return how clearly a region must look built to count as a part. Among pieces of one size, its own size tells."""
    if area_in_cores < _SURE_PART_CORES:
        return _DOUBTED_LOG_ODDS if area_in_cores > _LEAST_PART_CORES else np.inf
    if sizes.are_varied and area_in_cores < _LARGEST_PIECE_CORES:
        return _DOUBTED_LOG_ODDS
    return _EXPECTED_LOG_ODDS if sizes.are_uniform else 0


def _loose_core_sizes(is_core: Bools, is_built: Bools, side_px: float) -> _CoreSizes:
    is_loose = is_core & ~is_built
    count, labels = cv2.connectedComponents(is_loose.view(np.uint8), connectivity=4)
    areas_px2 = np.bincount(np.asarray(labels, np.int32)[is_loose], minlength=count)
    # What the frame cuts off is smaller than a piece, and in a close-up it outnumbers the whole ones.
    areas_px2[np.append(0, edge_pixels(labels))] = 0
    areas_px2 = areas_px2[areas_px2 > _SCRAP_CORES * side_px**2]
    if len(areas_px2) < _LEAST_PIECES_FOR_SIZE:
        return _CoreSizes(side_px**2)
    decile, lower, median, upper = np.quantile(areas_px2, [0.1, 0.25, 0.5, 0.75]).tolist()
    are_varied = len(areas_px2) >= _LEAST_PIECES_FOR_VARIETY and median > _VARIED_DECILE_RATIO * decile
    return _CoreSizes(median, are_uniform=upper < _UNIFORM_QUARTILE_RATIO * lower, are_varied=are_varied)


def _label_cores(is_core: Bools, least_px2: float) -> Ints:
    labels = np.asarray(cv2.connectedComponents(is_core.view(np.uint8), connectivity=4)[1], np.int32)
    return np.where((np.bincount(labels.ravel()) >= least_px2)[labels], labels, 0)


def _settle_cores(cores: Ints, face: Bools, is_built: Bools, sizes: _CoreSizes, side_px: float) -> Ints:
    """Return the cores of one face with one label for each piece or part."""
    typical_px2 = sizes.typical_px2
    areas_px2 = np.bincount(cores.ravel())
    areas_px2[0] = 0
    # A bold line in the print can break a core, so a face of one piece's size is one piece.
    if areas_px2.sum() < _ONE_PIECE_CORES * typical_px2:
        return (cores > 0).astype(np.int32)
    is_kept = (areas_px2 > _SCRAP_CORES * typical_px2) | (areas_px2 == areas_px2.max())
    cores = np.where(is_kept[cores], cores, 0)
    is_part = np.bincount(cores[is_built], minlength=len(areas_px2)) > areas_px2 / 2
    for label, box in enumerate(find_objects(cores), start=1):
        if box and not is_part[label] and areas_px2[label] > _ONE_PIECE_CORES * typical_px2:
            pieces = split_pinched(cores[box] == label, typical_px2, sizes.are_varied)
            cores[box] = np.where(pieces > 0, pieces + cores.max(), np.where(cores[box] == label, 0, cores[box]))
    if not is_part[1:].any():
        return cores

    is_part = np.append(is_part, np.zeros(cores.max(), bool))
    groups = DisjointSet(range(cores.max() + 1))
    for (first, second), contact_px in _contacts_px(np.where(face, nearest_label(cores), 0)).items():
        needed = _BUILT_CONTACT if is_part[first] and is_part[second] else _JOINED_CONTACT
        if contact_px > needed * side_px and (is_part[first] or is_part[second]):
            groups.merge(first, second)
    return np.asarray(np.array([groups[label] for label in range(cores.max() + 1)])[cores])


def _contacts_px(owners: Ints) -> dict[tuple[int, int], float]:
    """Return the length of the boundary between each two labels that meet."""
    pairs = []
    for here, there in ((owners[1:], owners[:-1]), (owners[:, 1:], owners[:, :-1])):
        differ = (here != there) & (here > 0) & (there > 0)
        pairs.append(np.column_stack([here[differ], there[differ]]))
    meetings, steps = np.unique(np.sort(np.concatenate(pairs)), axis=0, return_counts=True)
    # A staircase of pixels is 4 / pi times as long as its line, on average.
    return dict(zip(map(tuple, meetings.tolist()), (steps * np.pi / 4).tolist(), strict=True))


def _share_face(face: Floats, own_face: Bools, cores: Ints) -> Iterator[tuple[tuple[slice, ...], Floats, Bools]]:
    """Yield for each core a window, the log-odds of the face that is nearer to it than to another, and the core."""
    labels = np.unique(cores[cores > 0])
    if len(labels) == 1:
        yield np.s_[0:, 0:], face, cores > 0
        return
    boxes = find_objects(np.where(own_face, nearest_label(cores), 0))
    for label in labels:
        window = _widened(boxes[label - 1], 2 * _MARGIN_PX)
        own = cores[window] == label
        others = (cores[window] > 0) & ~own
        lead_px = np.minimum(distance_to(others), max(face.shape)) - distance_to(own)
        yield window, np.minimum(face[window], _LOG_ODDS_PER_PX * lead_px), own


def _widened(box: tuple[slice, ...], margin_px: int = _MARGIN_PX) -> tuple[slice, ...]:
    return tuple(slice(max(span.start - margin_px, 0), span.stop + margin_px) for span in box)
