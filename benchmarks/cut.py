"""Time `piecework cut make` as a whole command, at sizes that show how its cost grows."""

import tempfile
from pathlib import Path

from commands import run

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
        print("| Style | Pieces | Time, s | Time a piece, ms | Peak, GB |\n|---|---|---|---|---|")
        for style, pieces, side_mm in CASES:
            cost = make(style, pieces, side_mm)
            print(
                f"| {style} | {pieces} | {cost.wall_s:.1f} | {1000 * cost.wall_s / pieces:.0f} | {cost.peak_gb:.2f} |"
            )


if __name__ == "__main__":
    main()
