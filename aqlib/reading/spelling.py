"""Comparing names however they were typed."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

_TAG = re.compile(r"</?[a-z]+>", re.IGNORECASE)
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u200b\ufeff]")


def printable(text: str) -> str:
    """On one line, with single spaces and nothing that would steer a terminal."""
    return " ".join(unicodedata.normalize("NFC", _CONTROL.sub("", text)).split())


def tidy(text: str) -> str:
    """Without markup, odd spaces or typographic forms: PM<sub>10</sub> and PM₁₀ become PM10."""
    return printable(unicodedata.normalize("NFKC", _TAG.sub("", text)).replace("−", "-"))


@lru_cache(maxsize=2**16)
def key(text: str) -> str:
    """Lower-case letters and digits alone, without accents."""
    text = re.sub(r"(pm.?\d+)[._,]0(?!\d)", r"\1", tidy(text).casefold())  # PM1.0 is not PM10
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text)))


def excerpt(texts: Sequence[str], most: int = 6) -> str:
    """A list short enough for a one-line message."""
    items = (printable(text)[:40] for text in texts[:most])
    shown = ", ".join(f"'{item}'" if "," in item else item for item in items)
    return shown + (f" and {len(texts) - most} more" if len(texts) > most else "")
