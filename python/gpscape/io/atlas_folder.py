"""The folder of a saved atlas: files with checksums, replaced so that a kill leaves the old atlas or the new.

No portable call swaps two folders. So the finished files move into the old folder as `.next`, in one step that makes
them the atlas, and then take their places one by one. A reader looks in `.next` first.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gpscape._core import InputError
from gpscape._runtime import checks, scratch

_FORMAT = "gpscape-atlas"
_MANIFEST = "manifest.json"
_NEXT = ".next"
_FILE_NAME = re.compile(r"[\w-]+\.parquet")


def _current(folder: Path, name: str) -> Path:
    waiting = folder / _NEXT / name
    return waiting if waiting.exists() else folder / name


def _manifest_in(file: Path) -> dict[str, Any] | None:
    try:
        manifest: dict[str, Any] = json.loads(file.read_text(encoding="utf-8"))
        is_ours = manifest["format"] == _FORMAT and isinstance(manifest["version"], int)
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return manifest if is_ours else None


def read_manifest(folder: Path) -> dict[str, Any]:
    if (manifest := _manifest_in(_current(folder, _MANIFEST))) is None:
        raise InputError(f"{folder} is not a saved atlas: its {_MANIFEST} is missing or damaged")
    return manifest


def checked_bytes(folder: Path, manifest: dict[str, Any], name: str) -> bytes:
    """What a file of the atlas holds, if it is as it was saved."""
    file = _current(folder, name)
    if file.is_file():
        checks.fits_in_memory(f"loading {file}", file.stat().st_size, "allow the job more memory")
        content = file.read_bytes()
        if hashlib.sha256(content).hexdigest() == manifest.get("files", {}).get(name):
            return content
    raise InputError(f"{file} is missing, cut short or changed; copy or save the atlas again")


def _listed(manifest_file: Path) -> set[str]:
    names = (_manifest_in(manifest_file) or {}).get("files", ())
    return {name for name in names if _FILE_NAME.fullmatch(name)}


def _check_replaceable(folder: Path) -> None:
    if not folder.exists():
        return
    if _manifest_in(_current(folder, _MANIFEST)) is None:
        raise InputError(f"{folder} exists and is not a saved atlas; choose another name")
    ours = {_MANIFEST, _NEXT} | _listed(folder / _MANIFEST) | _listed(folder / _NEXT / _MANIFEST)
    if foreign := sorted(set(os.listdir(folder)) - ours):
        raise InputError(
            f"{folder} also holds {foreign[0]!r}, which is not the atlas's; move it or choose another name"
        )


def _settle(folder: Path) -> None:
    """Moves the files of `.next` to their places. After a kill, the next save does the rest."""
    waiting = folder / _NEXT
    if not waiting.exists():
        return
    if (waiting / _MANIFEST).exists():
        names = _listed(waiting / _MANIFEST)
        for name in _listed(folder / _MANIFEST) - names:
            (folder / name).unlink(missing_ok=True)
        for name in [*sorted(names), _MANIFEST]:
            if (waiting / name).exists():
                (waiting / name).replace(folder / name)
    waiting.rmdir()


@contextmanager
def writing(folder: Path, about: dict[str, Any]) -> Iterator[Path]:
    """A folder to write an atlas's files in. They then replace the atlas at `folder`, with `about` as manifest."""
    _check_replaceable(folder)
    with scratch.for_writing(folder, folder.parent) as drafts:
        yield drafts
        digests = {file.name: scratch.digest(file) for file in sorted(drafts.iterdir())}
        # A user's class may have parameters that JSON cannot hold.
        manifest = json.dumps({"format": _FORMAT, **about, "files": digests}, default=repr)
        (drafts / _MANIFEST).write_text(manifest, encoding="utf-8")
        for file in drafts.iterdir():
            scratch.flush(file)
        with scratch.turn(folder.parent):
            _check_replaceable(folder)
            if not folder.exists():
                drafts.rename(folder)
                return
            _settle(folder)
            drafts.rename(folder / _NEXT)
            _settle(folder)
