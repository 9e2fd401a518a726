import gzip
from inspect import cleandoc

import openpyxl
import pytest


@pytest.fixture
def write(tmp_path):
    """Write a file under tmp_path: text, or for a workbook the rows of each sheet."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            book = openpyxl.Workbook(write_only=True)
            for title, rows in content.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            book.save(path)
        else:
            data = (cleandoc(content.replace("\t", "\0")).replace("\0", "\t") + "\n").encode(
                encoding
            )
            path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return path

    return write


@pytest.fixture
def values():
    """A reading's values as {(station, variable): {time: value}}, with times as it writes them."""

    def values(reading):
        found = {}
        for row in reading.panel.to_frame().itertuples():
            time = row.time.isoformat(" ", "minutes")
            found.setdefault((row.station, row.variable), {})[time] = round(row.value, 3)
        return found

    return values
