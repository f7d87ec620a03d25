"""Time `piecework cut make` as a whole command, at sizes that show how its cost grows."""

import tempfile
from pathlib import Path

from commands import heading, row, run

from piecework import cut

CASES = [("classic", 1000, 19), ("organic", 50, 45), ("organic", 200, 45), ("organic", 1000, 45)]  # A side in mm.
ASPECT = 1.6


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:

        def make(style: str, pieces: int, side_mm: float):
            height_mm = side_mm * (pieces / ASPECT) ** 0.5
            size = f"{ASPECT * height_mm:.0f}x{height_mm:.0f}mm"
            return run(
                "cut", "make", "--style", style, "--size", size, "--pieces", pieces, "-o", Path(scratch, "cut.svg")
            )

        for style in ("classic", "organic"):
            make(style, 10, 45)  # Compiles.
        heading("Style", "Pieces", "Faults", "Cut a piece, mm", "Time, s", "Peak, GB")
        for style, pieces, side_mm in CASES:
            cost = make(style, pieces, side_mm)
            report = cut.check(Path(scratch, "cut.svg"))
            each_mm = f"{report.cut_length_mm / report.pieces:.0f}"
            row(style, report.pieces, len(report.faults), each_mm, f"{cost.wall_s:.1f}", f"{cost.peak_gb:.2f}")


if __name__ == "__main__":
    main()
