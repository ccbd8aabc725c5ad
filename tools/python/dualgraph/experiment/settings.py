"""An experiment's config file."""

import configparser
import math
from collections.abc import Callable, Sequence
from dataclasses import MISSING, dataclass, fields
from fractions import Fraction
from pathlib import Path
from typing import Any

from dualgraph.errors import InputError

Numbers = tuple[int, ...]


@dataclass(frozen=True)
class Settings:
    data: str
    hidden: tuple[Numbers, ...]
    epochs: int
    prefix: str = ""
    classes: Numbers = ()
    train_per_class: int | None = None
    test_per_class: int | None = None
    shrink: int = 1
    scale: float = 1.0
    mean: float = 0.0
    std: float = 1.0
    channels: Numbers = ()
    learning_rate: float = 1e-3
    batch: int = 128
    seed: int = 0
    snapshots: Numbers = ()
    box: str | None = None
    pairs: int = 100_000

    @property
    def has_graphs(self) -> bool:
        return not self.channels


def whole(text: str, least: int = 0) -> int:
    if not text.strip().isdecimal() or not least <= int(text) < 2**31:
        raise ValueError(f"expected a whole number from {least} to 2^31 - 1")
    return int(text)


def count(text: str) -> int:
    return whole(text, 1)


def counts(text: str) -> Numbers:
    return tuple(count(part) for part in text.split(",") if text)


def ranges(text: str) -> Numbers:
    """Reads a list such as 0,5,10-12."""
    numbers: list[int] = []
    for part in text.split(",") if text else ():
        first, dash, last = part.partition("-")
        members = range(whole(first), whole(last if dash else first) + 1)
        if not 0 < len(members) <= 100_000 or not set(numbers).isdisjoint(members):
            raise ValueError("expected distinct numbers, and ascending ranges of at most 100,000")
        numbers += members
    return tuple(numbers)


def number(text: str) -> float:
    value = float(Fraction(text)) if "/" in text else float(text)
    if not math.isfinite(value):
        raise ValueError("expected a finite number")
    return value


def positive(text: str) -> float:
    if (value := number(text)) <= 0:
        raise ValueError("expected a number above 0")
    return value


def architectures(text: str) -> tuple[Numbers, ...]:
    if not text:
        raise ValueError("expected widths such as 11,11")
    return tuple(counts(widths) for widths in text.split())


PARSERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(["data", "prefix"], str),
    **dict.fromkeys(["train_per_class", "test_per_class", "shrink", "batch", "pairs"], count),
    **dict.fromkeys(["epochs", "seed"], whole),
    **dict.fromkeys(["classes", "snapshots"], ranges),
    **dict.fromkeys(["scale", "std", "learning_rate"], positive),
    "mean": number,
    "hidden": architectures,
    "channels": counts,
    "box": lambda text: text or None,
}


def parse_setting(key: str, text: str) -> object:
    if key not in PARSERS:
        raise InputError(f"'{key}' is not a setting; there are {', '.join(sorted(PARSERS))}")
    try:
        return PARSERS[key](text.strip())
    except (ValueError, ArithmeticError) as error:
        raise InputError(f"{key} = {text}: {error}") from error


def read_settings(path: Path, overrides: Sequence[str] = ()) -> Settings:
    """Reads the section [experiment], then overrides of the form KEY=VALUE."""
    parser = configparser.ConfigParser(inline_comment_prefixes=("#", ";"), interpolation=None)
    try:
        parser.read_string(path.read_text(encoding="utf-8-sig"), str(path))
        lines = parser.items("experiment")
    except (OSError, UnicodeError, configparser.Error) as error:
        raise InputError(f"cannot read the experiment {path}: {error}") from error
    lines += [override.partition("=")[::2] for override in overrides]
    texts = {key.strip().replace("-", "_"): text for key, text in lines}
    values: dict[str, Any] = {key: parse_setting(key, text) for key, text in texts.items()}
    for field in fields(Settings):
        if field.default is MISSING and field.name not in values:
            raise InputError(f"{path} does not set '{field.name}'")
    settings = Settings(**values)
    if len(settings.snapshots) == 1 or max(settings.snapshots, default=0) > settings.epochs:
        raise InputError(f"snapshots must be none, or several epochs from 0 to {settings.epochs}")
    return settings
