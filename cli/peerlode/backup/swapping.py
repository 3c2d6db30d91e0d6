"""Replaces the services' folders in a data folder, all or none, even if the process is killed."""

import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from filelock import FileLock

UNPACKED = "restoring"  # where a backup is made ready
_LOCK = "restore-lock"
_READY = "restored"  # renaming it to this decides the restore; whoever opens the data folder next can finish it


@contextmanager
def settled(data: Path) -> Iterator[None]:
    """No other process restores meanwhile, and none has left anything half done."""
    with FileLock(data / _LOCK):
        _finish(data)
        yield


def steady(data: Path) -> AbstractContextManager[None]:
    """The same for a reader, who may be another user, and so makes no file."""
    return settled(data) if (data / _LOCK).exists() else nullcontext()


def recover(data: Path) -> None:
    if (data / UNPACKED).exists() or (data / _READY).exists():
        with settled(data):
            pass


def swap(data: Path) -> None:
    """The caller is within `settled`."""
    for folder in *(data / UNPACKED).iterdir(), data / UNPACKED:
        sync(folder)
    (data / UNPACKED).rename(data / _READY)
    sync(data)
    _finish(data)


def sync(folder: Path) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def _finish(data: Path) -> None:
    if (data / UNPACKED).exists():
        shutil.rmtree(data / UNPACKED)
    if (data / _READY).exists():
        for new in sorted((data / _READY).iterdir()):
            if (old := data / new.name).is_symlink():
                old.unlink()
            elif old.exists():
                shutil.rmtree(old)
            new.rename(old)
        (data / _READY).rmdir()
        sync(data)
