"""What is said of a cut."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from piecework.cut.faults import Fault
from piecework.cut.network import Network
from piecework.cut.whimsies import PlacedWhimsy


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    pieces: int  # Whimsies included.
    width_mm: float
    height_mm: float
    cut_length_mm: float  # With each edge cut once.
    faults: tuple[Fault, ...]  # None, for a cut that is ready for the laser.
    mended: tuple[Fault, ...] = ()  # What `repair` found, and put right.
    whimsies: tuple[PlacedWhimsy, ...] = ()  # What `make` placed.
    notes: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # Those written.


def report_on(network: Network, faults: Sequence[Fault], notes: Sequence[str]) -> Report:
    points = np.concatenate(network.edges)
    return Report(
        pieces=len(network),
        width_mm=round(float(np.ptp(points.real)), 2),
        height_mm=round(float(np.ptp(points.imag)), 2),
        cut_length_mm=round(float(network.lengths.sum()), 1),
        faults=tuple(faults),
        notes=tuple(notes),
    )
