"""What every conversion gives."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from piecework.core.errors import InputError
from piecework.logic.puzzles import Puzzle
from piecework.logic.puzzles.cells import Solution


@dataclass(frozen=True, slots=True, kw_only=True)
class Conversion:
    image: Puzzle
    factor: Fraction | None  # The image has this many times the source's solutions. None if only solvability is kept.
    encode: Callable[[Solution], Solution]  # From a solution of the source to one of the image.
    decode: Callable[[Solution], Solution]

    def then(self, later: "Conversion") -> "Conversion":
        return Conversion(
            image=later.image,
            factor=self.factor * later.factor if self.factor and later.factor else None,
            encode=lambda solution: later.encode(self.encode(solution)),
            decode=lambda solution: self.decode(later.decode(solution)),
        )


def require(holds: object, cause: str) -> None:
    if not holds:
        raise InputError(f"It cannot be converted: {cause}")
