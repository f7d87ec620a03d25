"""Sets as words of bits, and the processor's bit counts for kernels, which take an integer of any width."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import types
from numba.extending import intrinsic

from piecework.core.arrays import Bools, Ints


@intrinsic
def _bit_count(_context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return context.cast(builder, builder.ctpop(arguments[0]), word, types.int64)

    return types.int64(word), emit


@intrinsic
def _lowest_bit(_context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return context.cast(
            builder, builder.cttz(arguments[0], context.get_constant(types.boolean, False)), word, types.int64
        )

    return types.int64(word), emit


bit_count = cast(Callable[[Any], int], _bit_count)
lowest_bit = cast(Callable[[Any], int], _lowest_bit)
"""The index of the lowest bit that is set, or the width of a word that is zero."""


def packed_words(flags: Bools) -> Ints:
    """Pack the last axis into words of 64 bits."""
    padding = [(0, 0)] * (flags.ndim - 1) + [(0, -flags.shape[-1] % 64)]
    return (
        np.packbits(np.ascontiguousarray(np.pad(flags, padding)), axis=-1, bitorder="little")
        .view("<u8")
        .astype(np.uint64)
    )
