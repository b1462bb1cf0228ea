"""The files that a study depends on: those that it names, and those that it is seen to read."""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from evobrain.files.disk import RESULT_NAME
from evobrain.files.fingerprints import is_installed

NO_INPUTS = ("/proc/", "/sys/", "/dev/")
CACHES = (".pyc", ".nbi", ".nbc")


@dataclass
class Opened:
    read: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)


_opened: ContextVar[Opened | None] = ContextVar("opened", default=None)


def digests(names: Iterable[str]) -> dict[str, str]:
    """Of those that name a file of the user's, or a result's folder."""
    found = {}
    for name in sorted(names):
        path = os.path.expanduser(name)
        path = os.path.join(path, RESULT_NAME) if name.strip("./") and os.path.isdir(path) else path
        if os.path.isfile(path) and not (
            is_installed(path) or path.startswith(NO_INPUTS) or path.endswith(CACHES)
        ):
            try:
                with Path(path).open("rb") as file:
                    found[name] = hashlib.file_digest(file, "sha256").hexdigest()
            except OSError:
                continue
    return found


def changed(recorded: Mapping[str, str]) -> list[str]:
    now = digests(recorded)
    return [name for name, digest in recorded.items() if now.get(name) != digest]


@contextmanager
def watching() -> Iterator[Opened]:
    """Collects the files that Python opens in this thread."""
    _listen()
    token = _opened.set(opened := Opened())
    try:
        yield opened
    finally:
        _opened.reset(token)


@cache
def _listen() -> None:
    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (opened := _opened.get()) and not isinstance(arguments[0], int):
            writes = arguments[2] & (os.O_WRONLY | os.O_RDWR)
            (opened.written if writes else opened.read).add(os.fsdecode(arguments[0]))

    sys.addaudithook(hear)
