"""Keeps decoded files in the user's cache folder, as arrays that are mapped into memory rather than read.

An entry is a checksum of all the rest, the length of a JSON header, the header, then the raw arrays: nothing
in it can run. A missing, damaged or unwritable entry costs only the time to decode again.
"""

import ctypes
import hashlib
import json
import math
import mmap
import os
import sys
import time
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, BinaryIO

import numpy as np
import xxhash
from platformdirs import user_cache_path

VERSION = 2
MAX_BYTES = 4 * 10**9
_MAX_IDLE_SECONDS = 30 * 86400
_BYTES_BETWEEN_TRIMS = MAX_BYTES // 16
_SUFFIX = ".arrays"
_ALIGNMENT = 64
_CHECKSUM_BYTES, _HEADER_START = 8, 12
_TYPES = {np.dtype(kind).str: kind for kind in (np.uint8, np.int32, np.float32, np.float64)}
Entry = tuple[Any, list[np.ndarray]]
"""Notes that JSON can hold, and arrays."""
_untrimmed_bytes = _BYTES_BETWEEN_TRIMS  # a process trims before its first write


def cache_folder() -> Path:
    return Path(os.environ.get("FOVSIM_CACHE") or user_cache_path("fovsim"))


def file_digest(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def array_digest(*arrays: np.ndarray | None) -> str:
    digest = xxhash.xxh3_128()
    for array in arrays:
        digest.update(repr(array is not None and (array.dtype, array.shape)).encode())
        digest.update(b"" if array is None else np.ascontiguousarray(array).data)
    return digest.hexdigest()


@cache
def code_digest(*sources: str | Path) -> list[str]:
    """For keys, so that no entry outlives the code that made it."""
    return [file_digest(source) for source in sources]


def cached_arrays(key: Iterable[object], make: Callable[[], Entry]) -> Entry:
    """What `make` gives, to be read only. `key` holds all that it depends on."""
    name = hashlib.sha256(repr((VERSION, *key)).encode()).hexdigest()[:32]
    path = cache_folder() / "decoded" / f"{name}{_SUFFIX}"
    with suppress(OSError):
        try:
            return _load(path)
        except ValueError:
            path.unlink()
    entry = make()
    with suppress(OSError, ValueError):
        _store(path, entry)
        return _load(path)  # mapped pages are shared between workers, and need no swap
    return entry


def _load(path: Path) -> Entry:
    with path.open("rb") as file:
        if file.read(_CHECKSUM_BYTES) != _checksum(file, path):
            raise ValueError("damaged")
        data = _map(file)
    end = _HEADER_START + int.from_bytes(data[_CHECKSUM_BYTES:_HEADER_START].tobytes())
    header, arrays = json.loads(data[_HEADER_START:end].tobytes()), []
    for kind, shape in header["arrays"]:
        start = end + -end % _ALIGNMENT
        end = start + math.prod(shape) * np.dtype(_TYPES[kind]).itemsize
        arrays.append(data[start:end].view(_TYPES[kind]).reshape(shape))
    with suppress(OSError):
        os.utime(path)
    return header["notes"], arrays


def _store(path: Path, entry: Entry) -> None:
    global _untrimmed_bytes
    notes, arrays = entry[0], [np.ascontiguousarray(array) for array in entry[1]]
    layout = [(array.dtype.str, array.shape) for array in arrays]
    header = json.dumps({"notes": notes, "arrays": layout})
    path.parent.mkdir(parents=True, exist_ok=True)
    _untrimmed_bytes += sum(array.nbytes for array in arrays)
    if _untrimmed_bytes >= _BYTES_BETWEEN_TRIMS:
        _untrimmed_bytes = 0
        _trim(path.parent)
    with NamedTemporaryFile(dir=path.parent, suffix=_SUFFIX) as file:
        file.write(bytes(_CHECKSUM_BYTES) + len(header).to_bytes(4) + header.encode())
        for array in arrays:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            file.write(array.data)
        checksum = _checksum(file, path)
        file.seek(0)
        file.write(checksum)
        file.flush()
        with suppress(FileExistsError):
            os.link(file.name, path)  # unlike a rename, never replaces a file that another host has mapped


def _checksum(file: Any, path: Path) -> bytes:
    """XXH3 keeps pace with memory. Read through a small buffer, unused pages stay out of the process."""
    file.seek(_CHECKSUM_BYTES)
    start: Any = xxhash.xxh3_64(path.name.encode())
    return hashlib.file_digest(file, lambda: start).digest()


def _trim(folder: Path) -> None:
    """Removes the entries that were used longest ago."""
    total, oldest = _BYTES_BETWEEN_TRIMS, time.time() - _MAX_IDLE_SECONDS
    with suppress(OSError):  # another process may be trimming too
        entries = [(path.stat(), path) for path in folder.glob(f"*{_SUFFIX}")]
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            total += status.st_size
            if total > MAX_BYTES or status.st_mtime < oldest:
                path.unlink()


def _map(file: BinaryIO) -> np.ndarray:
    """Python's own `mmap` holds a descriptor open for each file, and rooms can need more than are allowed."""
    if sys.platform == "win32":
        return np.asarray(np.memmap(file, mode="r"))
    size, library = os.fstat(file.fileno()).st_size, _c_library()
    address = library.mmap(None, size, mmap.PROT_READ, mmap.MAP_PRIVATE, file.fileno(), 0)
    if address == ctypes.c_void_p(-1).value:
        raise ValueError("cannot be mapped")
    pages = (ctypes.c_uint8 * size).from_address(address)
    weakref.finalize(pages, library.munmap, address, size).atexit = False
    return np.frombuffer(memoryview(pages).toreadonly(), np.uint8)


@cache
def _c_library() -> ctypes.CDLL:
    library, span = ctypes.CDLL(None), (ctypes.c_void_p, ctypes.c_size_t)
    library.mmap.argtypes = [*span, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long]
    library.mmap.restype, library.munmap.argtypes = ctypes.c_void_p, span
    return library
