"""The data folder belongs to one process at a time. A server says where it listens, so that commands can use it."""

import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from peerlode.output import messages


class DataFolder:
    def __init__(self, path: Path) -> None:
        self._path, self._address, self._lock = path, path / "server-url", FileLock(path / "lock")
        self._token = path / "gateway" / "token"

    def create(self) -> None:
        self._path.mkdir(mode=0o700, parents=True, exist_ok=True)  # records hold contact details

    def claim(self) -> str | None:
        """Takes the folder and returns None, or returns the URL of the server that has it."""
        self.create()
        waited = False
        while True:
            with suppress(Timeout):
                self._lock.acquire(blocking=False)
                self._address.unlink(missing_ok=True)  # of a server that was killed
                return None
            with suppress(FileNotFoundError):
                if url := self._address.read_text():
                    return url
            if not waited:
                messages.print(f"Waiting for another command on {self._path}.")
                waited = True
            time.sleep(0.1)

    def announce(self, url: str) -> None:
        self._address.write_text(url)

    def keep_token(self, token: str) -> None:
        """The running server takes whoever can read this for its owner. An address proves nothing: proxies have one."""
        self._token.unlink(missing_ok=True)
        self._token.touch(mode=0o600, exist_ok=False)
        self._token.write_text(token)

    def token(self) -> str:
        return self._token.read_text()

    def close(self) -> None:
        self._token.unlink(missing_ok=True)
        self._address.unlink(missing_ok=True)
        self._lock.release()
