"""Lengths as people type them. A bare number is in millimetres."""

import re

from piecework.core.errors import InputError

MM_PER_INCH = 25.4

_MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "m": 1000.0} | dict.fromkeys(("in", "inch", "inches", '"'), MM_PER_INCH)
_LENGTH = re.compile(r'(?:(\d{1,9})[ -](?=\d+/))?(\d{0,9}[.,]?\d{1,20})(?:/([1-9]\d{0,9}))?\s*([a-z]*|")')
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2},\d{3}")


def parse_length_mm(text: str, default_unit: str = "mm") -> float:
    """Read `2mm`, `0,5 cm` or `1 1/2in`."""
    match = _LENGTH.fullmatch(text.strip().lower())
    if not match or (match[4] or default_unit) not in _MM_PER_UNIT:
        raise InputError(f"{text!r} is not a length. Give a number and mm, cm or in, such as 2.5mm.")
    whole, number, divisor, unit = match.groups()
    if _THOUSANDS_OR_DECIMALS.fullmatch(number):
        raise InputError(f"The comma in {text!r} could mark thousands or decimals. Leave it out, or use a point.")
    value = float(whole or 0) + float(number.replace(",", ".")) / float(divisor or 1)
    return value * _MM_PER_UNIT[unit or default_unit]


def parse_lengths_mm(parts: list[str]) -> list[float]:
    """Read several lengths, of which the last may give its unit to the others."""
    last = _LENGTH.fullmatch(parts[-1].strip().lower())
    return [parse_length_mm(part, last[4] if last and last[4] in _MM_PER_UNIT else "mm") for part in parts]


def parse_size_mm(text: str) -> tuple[float, float]:
    """Read `400x300mm`, or one length for both."""
    parts = re.split(r"[xX*\N{MULTIPLICATION SIGN}]", text)
    if len(parts) > 2:
        raise InputError(f"{text!r} is not a size. Give a width and a height, such as 400x300mm or 16x12in.")
    lengths_mm = parse_lengths_mm(parts)
    return lengths_mm[0], lengths_mm[-1]
