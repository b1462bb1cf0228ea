"""A digest of anything that a user can pass, which changes when it does or when anything that it uses does."""

import copyreg
import dataclasses
import dis
import hashlib
import importlib
import os
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from evobrain.files.versions import LIBRARIES

UNKNOWN = "unknown"  # in place of the digest of something whose state cannot be read
BOOKKEEPING = (
    "__dict__",
    "__weakref__",
    "__module__",
    "__slotnames__",
    "_abc_impl",
    "__dataclass_fields__",
    "__firstlineno__",
)


def fingerprint(value: Any, names: set[str] | None = None) -> Any:
    """As JSON. Plain values stay as they are, and the rest become {"python": a name, "sha256": a digest}.

    Every text that the value holds or uses is added to `names`, since it may name a file.
    """
    names = set() if names is None else names
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str | os.PathLike):
        names.add(os.fspath(value))
        return os.fspath(value)
    if value is None or isinstance(value, bool | int | float):
        return value
    if type(value) is dict:
        return {str(key): fingerprint(part, names) for key, part in value.items()}
    if type(value) in (list, tuple, range):
        return [fingerprint(part, names) for part in value]
    try:
        digest = _Digest(names).of(value)
    except Exception:  # any object may refuse to give its state, in any way
        digest = UNKNOWN
    return {"python": getattr(value, "__qualname__", type(value).__name__), "sha256": digest}


def unreadable(printed: Any) -> str | None:
    """The name of a part of a fingerprint that has no digest, and so cannot be shown to be unchanged."""
    if isinstance(printed, dict) and printed.get("sha256") == UNKNOWN:
        return printed["python"]
    parts = printed.values() if isinstance(printed, dict) else printed if isinstance(printed, list) else ()
    return next(filter(None, map(unreadable, parts)), None)


def stands_for_code(printed: Any) -> bool:
    """Whether a fingerprint holds a digest, which cannot be turned back into the value."""
    if isinstance(printed, dict):
        return isinstance(printed.get("python"), str) or any(map(stands_for_code, printed.values()))
    return isinstance(printed, list) and any(map(stands_for_code, printed))


def is_installed(path: str) -> bool:
    """Whether a file belongs to Python or to a library, and not to the user."""
    return os.path.abspath(path).startswith(_library_folders()) or path.startswith("<frozen")


@cache
def _library_folders() -> tuple[str, ...]:
    folders = [
        *site.getsitepackages(),
        site.getusersitepackages(),
        sysconfig.get_path("stdlib"),
        Path(__file__).parents[1],
    ]
    return tuple(os.path.join(str(folder), "") for folder in folders)


class _Digest:
    def __init__(self, names: set[str]) -> None:
        self._names, self._hash = names, hashlib.sha256()
        self._met: dict[int, tuple[int, Any]] = {}  # each is kept alive, so that no other can take its id

    def of(self, value: Any) -> str:
        self._add(value)
        return self._hash.hexdigest()

    def _add(self, value: Any) -> None:
        if type(value) in (type(None), type(...), bool, int, float, complex, str, bytes):
            self._hash.update(f"{value!r};".encode(errors="backslashreplace"))
            if isinstance(value, str):
                self._names.add(value)
        elif id(value) in self._met:
            self._hash.update(f"@{self._met[id(value)][0]};".encode())
        else:
            if not isinstance(
                value, tuple | frozenset | np.generic
            ):  # whether equal ones are shared is chance
                self._met[id(value)] = len(self._met), value
            self._hash.update(f"{type(value).__name__}(".encode())
            for part in self._parts(value):
                self._add(part)
            self._hash.update(b")")

    def _parts(self, value: Any) -> Any:
        library = type(value).__module__.partition(".")[0]
        if type(value) in (list, tuple):
            return value
        if type(value) in (dict, MappingProxyType):
            return value.items()
        if type(value) in (set, frozenset):
            return sorted(_Digest(self._names).of(item) for item in value)
        if type(value) is np.ndarray or isinstance(value, np.generic):
            whole = value.tolist() if value.dtype.hasobject else hashlib.sha256(value.tobytes()).digest()
            return str(value.dtype), value.shape, whole
        if isinstance(value, os.PathLike):
            return [os.fspath(value)]
        if isinstance(value, ModuleType | type | FunctionType) and (name := _library_name(value)):
            return name
        if isinstance(value, ModuleType):
            return [(name, part) for name, part in sorted(vars(value).items()) if not name.startswith("__")]
        if isinstance(value, type):
            return *value.__bases__, *(item for item in vars(value).items() if item[0] not in BOOKKEEPING)
        if isinstance(value, FunctionType):
            return _function_parts(value)
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_exceptiontable
        if isinstance(value, property | cached_property):
            return [value.fget if isinstance(value, property) else value.func]
        if hasattr(value, "__wrapped__"):  # a cache, a compiled function, or a static or class method
            return [value.__wrapped__]
        if library == "evobrain" and dataclasses.is_dataclass(value):
            return _field_parts(value)
        if library == "pandas" and hasattr(value, "axes"):
            return (
                [axis.tolist() for axis in value.axes[1:]],
                str(value.dtypes),
                sys.modules["pandas"].util.hash_pandas_object(value).to_numpy(),
            )
        if library == "xarray" and hasattr(value, "coords"):
            arrays = getattr(value, "variables", None) or {"": value, **value.coords}
            return value.attrs, [(name, array.dims, array.values) for name, array in arrays.items()]
        if library in ("deap", "evobrain") and hasattr(value, "register"):  # `map` may be a pool's
            return [item for item in vars(value).items() if item[0] != "map"]
        # The recipe that copy.copy would follow. Nothing is built from it.
        recipe = copyreg.dispatch_table.get(type(value), lambda item: item.__reduce_ex__(4))(value)
        if isinstance(recipe, str):
            return [recipe]
        return type(value), *(list(part) if isinstance(part, Iterator) else part for part in recipe)


def _library_name(item: Any) -> list[Any] | None:
    """What identifies a module, class or function that was installed, and is not the user's own."""
    module = item if isinstance(item, ModuleType) else sys.modules.get(item.__module__)
    file = getattr(module, "__file__", None)
    package = getattr(module, "__name__", "").partition(".")[0]
    if (
        module is None
        or module.__name__ == "deap.creator"
        or not (is_installed(file) if file else package in sys.stdlib_module_names)
    ):
        return None
    if isinstance(item, FunctionType) and "<" in item.__qualname__:  # made by a call, and holding its values
        return None
    if isinstance(item, type) and package == "builtins" and item.__flags__ & 512:  # a class made by exec
        return None
    name = [package, getattr(item, "__qualname__", module.__name__)]
    if package in (*LIBRARIES, *sys.stdlib_module_names):  # their versions are recorded apart
        return name
    return [*name, getattr(sys.modules[package], "__version__", ""), Path(str(file)).read_bytes()]


def _function_parts(function: FunctionType) -> Iterator[Any]:
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__, vars(function))
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not yet assigned
            yield cell.cell_contents
    if is_installed(function.__code__.co_filename):
        return
    steps = [step for code in _nested(function.__code__) for step in dis.get_instructions(code)]
    words = {step.argval for step in steps if isinstance(step.argval, str)}
    used = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    if used & {"globals", "eval", "exec"}:
        used = {name for name in function.__globals__ if not name.startswith("_")}
    yield from ((name, function.__globals__[name]) for name in sorted(used & function.__globals__.keys()))
    for step in steps:
        if step.opname == "IMPORT_NAME":
            try:
                yield importlib.import_module(step.argval)
            except ImportError:
                yield importlib.import_module(
                    f"{function.__globals__['__package__']}.{step.argval}".rstrip(".")
                )
    if words & {"environ", "getenv"}:
        yield from ((word, os.environ.get(word)) for word in sorted(words))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _field_parts(value: Any) -> Iterator[Any]:
    """A model's table may move, but its formulas must stay, since they give the model at other parameters."""
    for field in dataclasses.fields(value):
        part = getattr(value, field.name)
        if field.name == "recipe" and isinstance(part, Mapping):
            yield repr(sorted({**part, "table": {**part.get("table", {}), "file": None}}.items()))
        elif field.name != "description":
            yield part
