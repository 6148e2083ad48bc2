"""Writes outputs whole or not at all. Each is drafted under a hidden name beside its place, then renamed."""

import errno
import io
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, Self, TextIO

from fovsim.inputs.errors import InputError

_DRAFT = ".partial-"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def writing(path: str | Path, choice: str = "another path") -> Iterator[None]:
    """The system's own error for a full disk names no file."""
    try:
        yield
    except OSError as error:
        remedy = "Make room there, or choose" if error.errno in _NO_ROOM else "Choose"
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"{path}: cannot be written ({cause}). {remedy} {choice}.") from None


@contextmanager
def writing_scratch() -> Iterator[None]:
    """For temporary files. If every folder for them is full, `gettempdir` itself names them all."""
    with writing(tempfile.gettempdir(), "another folder for temporary files with TMPDIR"):
        yield


class Outputs:
    """Files that take their places together when the `with` block ends, unless it fails.

    Without `overwrite`, they leave alone what another run has put there, and take numbered names instead.
    """

    def __init__(self, overwrite: bool = True) -> None:
        self._overwrite = overwrite
        self._drafts: dict[Path, Path] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.discard() if failure else self.commit()

    def draft_of(self, path: Path) -> Path:
        """Where to write the file or folder that is to become `path`. It has the same suffix."""
        if path.exists() and not (path.is_file() or path.is_dir()):
            return path  # a device or a pipe, such as /dev/stdout
        path.parent.mkdir(parents=True, exist_ok=True)
        return self.add(_draft_in(_place(path).parent, path.suffix), path)

    def add(self, draft: Path, path: Path) -> Path:
        """For a draft that a library has named. It must lie on the same disk."""
        self._drafts[path] = draft
        return draft

    @contextmanager
    def drafting(self, path: Path) -> Iterator[Path]:
        with writing(path):
            yield self.draft_of(path)

    @contextmanager
    def text(self, path: Path) -> Iterator[TextIO]:
        with self.drafting(path) as draft, _opened(draft, "w") as file:
            yield file

    def write(self, path: Path, text: str) -> None:
        with self.text(path) as file:
            file.write(text)

    def picture(self, path: Path, pixels: Any, **options: Any) -> None:
        """In the format of its suffix, with Pillow's options."""
        from PIL import Image

        encoded = io.BytesIO()  # given a file, Pillow overlooks that a JPEG's last write fell short
        encoded.name = path.name
        Image.fromarray(pixels).save(encoded, **options)
        with self.drafting(path) as draft:
            draft.write_bytes(encoded.getbuffer())

    def commit(self) -> None:
        try:
            for path, draft in self._drafts.items():
                with writing(path):
                    _settle(draft, path)
            if self._drafts:
                with _turn_in(next(iter(self._drafts.values())).parent):
                    self._rename()
        finally:
            self.discard()

    def discard(self) -> None:
        while self._drafts:
            draft = self._drafts.popitem()[1]
            with suppress(OSError):  # it was never made, or has been renamed
                shutil.rmtree(draft) if draft.is_dir() else draft.unlink()

    def _rename(self) -> None:
        places = wanted = [_place(path) for path in self._drafts]
        taken = [path for path in self._drafts if path.exists() and not self._overwrite]
        if taken:
            spares = ([path.with_stem(f"{path.stem}.{number}") for path in wanted] for number in count(2))
            places = next(paths for paths in spares if not any(map(os.path.lexists, paths)))
        for (path, draft), place in zip(self._drafts.items(), places, strict=True):
            with writing(path):
                draft.replace(place)
        if taken:
            raise InputError(
                f"{taken[0]} was written by another run in the meantime, and is left as it is. "
                f"This run's output is in {', '.join(place.name for place in places)}, beside it."
            )


@contextmanager
def whole_file(path: Path, overwrite: bool = True) -> Iterator[Path]:
    """Gives the path to write to instead."""
    with Outputs(overwrite) as outputs, outputs.drafting(path) as draft:
        yield draft


def check_new_folder(path: Path) -> None:
    """The drafts that a killed run has left do not count."""
    if path.exists() and not (path.is_dir() and all(p.name.startswith(_DRAFT) for p in path.iterdir())):
        raise InputError(f"{path} exists already. Give --out a new or empty folder.")


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Gives the folder to fill instead of a new or empty one."""
    if not path.exists():
        with whole_file(path, overwrite=False) as draft:
            draft.mkdir()
            yield draft
        return
    # It may be a mount point or a shell's working folder, so it is filled and not replaced.
    draft = _draft_in(path)
    try:
        with writing(path), Outputs(overwrite=False) as outputs:
            draft.mkdir()
            yield draft
            for part in sorted(draft.iterdir(), key=Path.is_file):  # an index comes after what it lists
                outputs.add(part, path / part.name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def append(path: Path, text: str) -> None:
    """For logs, whose readers pass over a torn last line."""
    with writing(path), _opened(path, "a") as file:
        file.write(text)


def _opened(path: Path, mode: str) -> TextIO:
    return path.open(mode, encoding="utf-8", errors="backslashreplace", newline="")  # type: ignore[return-value]


def _place(path: Path) -> Path:
    """A link stays a link."""
    return Path(os.path.realpath(path))


def _draft_in(folder: Path, suffix: str = "") -> Path:
    return folder.absolute() / f"{_DRAFT}{secrets.token_hex(6)}{suffix[:20]}"


def _settle(draft: Path, path: Path) -> None:
    """Unsynced, a power cut after the rename could leave neither the old contents nor the new."""
    if draft.is_file():
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        with suppress(OSError):
            shutil.copymode(path, draft)


@contextmanager
def _turn_in(folder: Path) -> Iterator[None]:
    """Runs that end together rename one after the other, where the file system can lock a folder."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
