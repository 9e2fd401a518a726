"""Writing files so that a crash or a full disk never leaves half of one, and no input is lost."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from aqlib.errors import InputError


def check_apart(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse to write over an input, or into its folder, where it would be read next time."""
    for given in inputs:
        if output.resolve().is_relative_to(given.expanduser().resolve()):
            raise InputError(f"Cannot write {output}: {given} is input. Choose another place.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft beside `path`, which takes its place only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
