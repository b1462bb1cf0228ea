"""Text in, and whole files out."""

import bz2
import gzip
import lzma
import os
import secrets
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from evobrain import limits
from evobrain.errors import InputError

PathLike = str | os.PathLike[str]
RESULT_NAME = "result.nc"  # within a folder
UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".lzma": lzma.open}


def unpacked(path: Path) -> Path:
    """The name without the ending that says it is compressed."""
    return path.with_suffix("") if path.suffix.lower() in UNPACKERS else path


def read_text(path: Path, most_bytes: int, encoding: str | None = None) -> str:
    try:
        limits.require_within("bytes in the file", path.stat().st_size, most_bytes)
        with UNPACKERS.get(path.suffix.lower(), open)(path, "rb") as file:
            content = b"".join(islice(iter(partial(file.read, 2**20), b""), most_bytes // 2**20 + 2))
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"cannot read it: {getattr(error, 'strerror', None) or error}") from None
    limits.require_within("bytes in the file, unpacked", len(content), most_bytes)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(
            "expected text, but this is a workbook or an archive; a workbook must be an .xlsx file"
        )
    encodings = [encoding.lower()] if encoding else ["utf-8", "windows-1252"]
    text = UnicodeDammit(
        content, user_encodings=encodings
    )  # a byte-order mark decides, or else the first that fits
    if content and (
        text.contains_replacement_characters
        or text.original_encoding not in (*encodings, text.detector.sniffed_encoding or "")
    ):
        raise InputError(f"expected text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}")
    return unicodedata.normalize("NFC", text.unicode_markup or "")  # an accent can be typed in two ways


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write beside `path`, which takes its place only when it is whole."""
    draft = path.with_name(f".{secrets.token_hex(6)}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror or error}") from None
