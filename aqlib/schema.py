"""Types shared by every stage: validated settings, arrays and content keys."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy.typing as npt
from pydantic import BaseModel, ConfigDict, ValidationError

from aqlib.errors import InputError

Array = npt.NDArray[Any]
Weights = dict[str, Array]
"""Everything that a model or a filler has learned, ready for safetensors."""


class Schema(BaseModel):
    """Settings that are immutable and refuse unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    @classmethod
    def checked(cls, values: object, prefix: str = "") -> Self:
        """Validate what a user wrote; the first fault becomes a one-line `InputError`."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(filter(None, (prefix, *_as_written(fault["loc"], values))))
            if fault["type"] == "extra_forbidden":
                raise InputError(f"Unknown setting {key}.") from None
            reason = fault["msg"].removeprefix("Value error, ")
            raise InputError(f"Bad setting {key}: {reason}." if key else f"{reason}.") from None


def _as_written(location: Sequence[str | int], values: Any) -> Iterator[str]:
    """Pydantic puts the kind of a union's member among the keys, where no user wrote it."""
    for part in location:
        keyed = isinstance(values, dict)
        if not (keyed and part not in values and part in values.values()):
            yield str(part)
            values = values.get(part) if keyed else None


def content_key(*parts: object) -> str:
    """A short name that changes whenever one of the JSON-like `parts` does."""
    text = json.dumps(parts, sort_keys=True, default=lambda part: part.model_dump(mode="json"))
    return hashlib.sha256(text.encode()).hexdigest()[:20]
