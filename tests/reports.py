"""What the tests of the report share."""

from dataclasses import replace
from html.parser import HTMLParser

from aqlib.report.page import Chart, Finding, Table

HOSTILE = ("<script>alert(1)</script>", "=1+1", r"$\frac{$ Kraków Αθήνα", "东四")
SMALL = "grid.scenarios=[S6,S8] grid.networks=[LM,SCG] training.epochs=4 design.history=6"


def renamed(panel, names):
    places = dict(zip(names, panel.coordinates.values(), strict=True))
    return replace(panel, stations=tuple(names), coordinates=places)


def blocks(page, kind):
    return [block for section in page.sections.values() for block in section if type(block) is kind]


def titles(page):
    return [block.title for kind in (Table, Chart) for block in blocks(page, kind)]


def table(page, title):
    return next(block for block in blocks(page, Table) if title in block.title)


def findings(page):
    return " ".join(f"{block.claim} {block.detail}" for block in blocks(page, Finding))


class Parsed(HTMLParser):
    """A page's tags, and the text within each kind of tag."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], {}
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        if text.strip() and self.tags:
            self.texts.setdefault(self.tags[-1][0], []).append(text.strip())
