"""From paths and a download to the bytes of each file, with archives unpacked in memory."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from aqlib.errors import InputError

TEXT = (".csv", ".tsv", ".txt", ".dat")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
MAX_FILE_BYTES = 3 * 10**9
MAX_ARCHIVE_BYTES = 20 * 10**9
MAX_NESTING = 3


@dataclass(frozen=True)
class File:
    name: str
    """Its path from the folder or archive that the user named."""
    load: Callable[[], bytes]
    named: bool = False
    """Whether the user named this very file, which must then be usable."""

    @property
    def ending(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    @property
    def readable(self) -> bool:
        return self.named or self.ending in (*TEXT, *WORKBOOKS, *PARQUET)

    def content(self) -> bytes:
        data = self.load()
        if not self.name.lower().endswith(".gz"):
            return data
        with _unpacking("It"), gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            check_size("Unpacked, it", stream.seek(MAX_FILE_BYTES + 1), MAX_FILE_BYTES)
            return gzip.decompress(data)


def find_files(path: Path, prefix: str = "") -> Iterator[File]:
    """The file itself, or all that a folder or a zip holds, apart from hidden ones."""
    path = path.expanduser()
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    for found in sorted(path.rglob("*")) if path.is_dir() else [path]:
        name = found.relative_to(path).as_posix() if path.is_dir() else path.name
        if found == path or (found.is_file() and not _hidden(name)):
            file = File(prefix + name, found.read_bytes, named=found == path)
            if file.readable or file.ending == ".zip":
                check_size(name, found.stat().st_size, MAX_FILE_BYTES)
            yield from _unzipped(file, MAX_ARCHIVE_BYTES, MAX_NESTING)


def download(url: str, checksum: str | None) -> Path:
    """The zip archive at `url`, fetched once into the user's cache folder."""
    import pooch  # slow to import and seldom needed

    pooch.get_logger().setLevel("WARNING")
    try:
        fetch = pooch.HTTPDownloader(timeout=30)
        path = Path(pooch.retrieve(url, checksum, path=pooch.os_cache("aqlib"), downloader=fetch))
        if zipfile.is_zipfile(path):
            return path
        path.unlink()  # a proxy's login page, say, which must not stay in the cache
        cause = "the answer was not a zip archive"
    except OSError as error:
        answer = getattr(error, "response", None)
        cause = type(error).__name__ if answer is None else f"HTTP {answer.status_code}"
    except ValueError as error:
        cause = str(error).split(":")[0]
    raise InputError(
        f"Could not download {url} ({cause}). Give a copy of your own with data.path=, "
        "or run `aq demo`, which needs no data."
    )


def check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{what} is over the limit of {limit / 1e9:.3g} GB. Split it.")


def _unzipped(file: File, allowance: int, depth: int) -> Iterator[File]:
    if file.ending != ".zip":
        yield file
        return
    if not depth:
        raise InputError(f"{file.name} lies inside more than {MAX_NESTING} archives. Unpack it.")
    with _unpacking(file.name):
        archive = zipfile.ZipFile(io.BytesIO(file.content()))
    members = [m for m in archive.infolist() if not m.is_dir() and not _hidden(m.filename)]
    total = sum(member.file_size for member in members)
    check_size(f"Unpacked, {file.name}", total, allowance)
    for member in sorted(members, key=lambda member: member.filename):
        inner = File(f"{file.name}/{member.filename}", partial(_extract, archive, member))
        check_size(f"Unpacked, {inner.name}", member.file_size, MAX_FILE_BYTES)
        # Inner archives share the allowance by size, so nesting cannot multiply it.
        yield from _unzipped(inner, allowance * member.file_size // max(total, 1), depth - 1)


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with _unpacking(member.filename):
        return archive.read(member)


@contextmanager
def _unpacking(what: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{what} cannot be unpacked ({error}).") from None


def _hidden(name: str) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in PurePosixPath(name).parts)
