"""What is known about the file being read."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from aqlib.reading.account import Account
from aqlib.reading.source import Facts, Layout, Source


@dataclass(frozen=True, eq=False)
class Context:
    """One file, its layout and the settings that bear on it."""

    name: str
    own: Facts
    layout: Layout
    source: Source
    account: Account

    def fact(self, setting: str, said: object = None) -> Any:
        """The file's own setting, else what it `said`, else its layout's, else the general one."""
        own, layout, general = (getattr(facts, setting) for facts in self.layers)
        return self._first(setting, own, said, layout, general)

    def unit(self, variable: str, said: str | None) -> str | None:
        own, layout, general = (facts.units.get(variable) for facts in self.layers)
        return self._first(f"units.{variable}", own, said, layout, general)

    @property
    def layers(self) -> tuple[Facts, Facts, Facts]:
        return self.own, self.layout, self.source

    def setting(self, name: str) -> str:
        """How to write a setting for this file alone."""
        words = re.findall(r"[A-Za-z0-9]+", PurePosixPath(self.name).stem) or ["NAME"]
        return f"data.files.{'_'.join(words)}.{name}"

    def warn(self, text: str, count: Any = 1) -> None:
        self.account.warnings.add(text, count, self.name)

    def note(self, text: str, count: Any = 1) -> None:
        self.account.notes.add(text, count, self.name)

    def _first(self, setting: str, *choices: Any) -> Any:
        chosen = next((choice for choice in choices if choice not in (None, ())), None)
        # The general zone is never idle: times from other zones are converted to it.
        if choices[-1] not in (None, (), chosen) and choices[0] is None and setting != "zone":
            self.warn(
                f"Used {chosen}, as the file or its layout states, and not data.{setting}; "
                f"data.files.NAME.{setting} overrules that."
            )
        return chosen
