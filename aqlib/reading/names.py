"""What a header, a label or a file's name means."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from aqlib.reading.spelling import key, tidy
from aqlib.reading.units import FACTORS, unit_named
from aqlib.variables import UNITS

FLAGS = ("flag", "valid", "invalid")
TIME_ROLES = ("time", "year", "month", "day", "hour", "minute")
_WORD = re.compile(r"[^\W_]+")
_BRACKET = re.compile(r"[(\[{]([^)\]}]*)[)\]}]")
_FILLER = re.compile(
    r"(?i)(?<![^\W_])(conc|concentration|hourly|mean|avg|average|value|measured|level|obs|"
    r"observed|mass|ambient|outdoor|1 ?(h|hr|g|hour)|(2|10) ?m)(?![^\W_])"
)
_DERIVED = re.compile(
    r"(?i)(?<![^\W_])(aqi|index|nowcast|max(imum)?|min(imum)?|sd|std|stdev|count|gusts?|in|as|"
    r"volatile|daily|rolling|(8|24) ?h(r|our)?|lag\d*|forecast|pred(icted)?|model(l?ed)?|limit|"
    r"ratio|uncertainty|filled|imputed|indoor|soil|apparent|probability)(?![^\W_])"
)
_TIME_QUALIFIER = re.compile(
    r"(utc|gmt)\d*|local|ls?t$|[ce]e?st$|[ce]et$|start|begin(ning)?|from|end(ing)?|^to|to$|period"
)
_DATE_IN_NAME = re.compile(
    r"(?i)(?<!\d)(19[5-9]|20[0-4])\d([-_.]?[01]\d([-_.]?[0-3]\d(\d\d)?)?)?(?!\d)|\(\d+\)|"
    r"(?<![a-z])(jan(uary)?|feb(ruary)?|march|april|may|june?|july?|aug(ust)?|sep(tember)?|"
    r"oct(ober)?|nov(ember)?|dec(ember)?|q[1-4]|(sheet|part)[-_ ]?\d+|raw|data|export|history|"
    r"latest|recent|new|old|copy|weather|meteo|met|pollution|pollutants|air.?quality|"
    r"measurements|readings)(?![a-z])|^\w+="
)


@dataclass(frozen=True)
class Name:
    text: str
    role: str = ""
    """One of `source.ROLES`, or empty for a name that is not known."""
    variable: str = ""
    unit: str = ""
    """As written."""
    rest: str = ""
    """What stands beside the variable, which may be a station: Dongsi in Dongsi_PM10."""
    aside: str = ""
    """What stands in brackets and is no unit."""
    rank: tuple[int, int] = (9, 0)
    """Which list knew the name, and where in it. The lowest is the best."""

    @property
    def is_variable(self) -> bool:
        """Whether it names a variable and nothing else."""
        return self.role == "value" and bool(self.variable) and not self.rest


class Vocabulary:
    """Lists of names for each variable and role. An earlier list overrules a later one."""

    def __init__(self, *lists: Mapping[str, Sequence[str]]) -> None:
        self._known: dict[str, Name] = {}
        self.usual = len(lists) - 1
        for layer, names in enumerate(lists):
            for meaning, spellings in names.items():
                role, variable = ("value", meaning) if meaning in UNITS else (meaning, "")
                for place, text in enumerate(spellings):
                    known = Name(text, role, variable, rank=(layer, place))
                    self._known.setdefault(key(text), known)
        self.meaning = lru_cache(maxsize=2**14)(self._meaning)

    def _meaning(self, text: str) -> Name:
        name, brackets = _BRACKET.sub(" ", tidy(text)), _BRACKET.findall(tidy(text))
        units = [part for part in brackets if unit_named(part) or re.search("[/%°]|^pp", part)]
        aside = " ".join(part for part in brackets if part not in units)
        found = self._known.get(key(text))
        if found is None:
            found = self._with_unit(name) or self._plain(name) or self._compound(name)
            if not found.role and (inner := self._plain(aside)) and inner.variable:
                found, aside = replace(inner, rest=name.strip()), ""
            if found.variable and _DERIVED.search(f"{found.rest} {aside}"):
                found = Name(text, "other")
        return replace(found, text=text, unit=next(iter(units), found.unit), aside=aside)

    def is_quantity(self, text: str) -> bool:
        name = self.meaning(text)
        return len(text) > 1 and (name.role == "other" or name.is_variable)

    def in_title(self, title: str) -> tuple[str, str]:
        """The station and the variable in a file's or a sheet's name, or empty texts.

        The variable is "other" if the name is of weather, or of a quantity that is not modelled.
        """
        foreign = re.search("(?i)weather|meteo", title) or any(
            self._known.get(key(word), Name(word)).role == "other" for word in _WORD.findall(title)
        )
        title = _DATE_IN_NAME.sub(" ", tidy(title))
        variables = set()
        while found := self._find_variable(title):
            variables.add(found[0].variable)
            title = found[1]
        return _trimmed(title), variables.pop() if len(variables) == 1 else "other" * bool(foreign)

    def _plain(self, text: str) -> Name | None:
        if known := self._known.get(key(text)) or self._known.get(key(_FILLER.sub("", text))):
            return known
        when = self._known.get(_TIME_QUALIFIER.sub("", key(text)) or "time")
        return when if when and when.role in (*TIME_ROLES, "issued") and key(text) else None

    def _with_unit(self, text: str) -> Name | None:
        """A name that ends in its unit, such as temp_c or 'NO2, ppb'."""
        for gap in re.finditer(r"(?: in)?[\s_,;/:.-]+|(?=[%°])", text):
            start, end = text[: gap.start()], text[gap.end() :]
            if unit := unit_named(end):
                name = self._plain(start) or self._compound(start)
                if unit in FACTORS[name.variable or "NO2"]:
                    return replace(name, unit=end)
        return None

    def _compound(self, text: str) -> Name:
        """A variable with something beside it: a station, or a role as in PM10_flag."""
        name, rest = self._find_variable(text) or (Name(text), text)
        rest = _trimmed(rest)
        for word in _WORD.finditer(rest):
            beside = self._known.get(key(word[0]))
            if (
                beside
                and beside.role in (*FLAGS, "unit")
                and (name.variable or word.end() == len(rest))
            ):
                whose = "" if key(rest) in self._known else rest.replace(word[0], "")
                return replace(beside, variable=name.variable, rest=_trimmed(whose))
        return Name(text, "other") if self._find_variable(rest) else replace(name, rest=rest)

    def _find_variable(self, text: str) -> tuple[Name, str] | None:
        """The longest run of words that names a variable, and the text without it."""
        words = list(_WORD.finditer(text))[:12]
        for length in range(min(len(words), 4), 0, -1):
            for first, last in zip(words, words[length - 1 :], strict=False):
                spelt = key(text[first.start() : last.end()])
                name = self._known.get(spelt)
                if name and name.role == "other" and length > 1:
                    return None
                if name and name.variable and len(spelt) > 1 and spelt != "at":
                    return name, f"{text[: first.start()]} {text[last.end() :]}"
        return None


def _trimmed(text: str) -> str:
    """What is left of a name, without the separators around the words that were taken out."""
    text = re.sub(r"([_-])[\s_-]+", r"\1", _FILLER.sub("", text))
    return re.sub(r"^[\W_]+|[\s_.,#-]+$", "", text)
