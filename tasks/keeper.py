"""Keep a server alive for exactly as long as some process uses it.

Each user holds a lock file. A small keeper process starts the server, starts it again if it dies,
and stops it when the last lock is gone. The system drops a dead process's locks, so a user that is
killed leaves no server behind, and one that ends never takes the server from another.
"""

import socket
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

HOST = "127.0.0.1"
PORT = "<port>"
"""Stands in a command for the port that the keeper finds."""


class Server:
    """The server whose locks, address and log lie in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._address = folder / "address"
        self._gate = FileLock(folder / "gate.lock")  # held to join, and to decide to stop

    @contextmanager
    def used(self, command: Sequence[str], env: Mapping[str, str], port: int) -> Iterator[None]:
        """Join the running server or start one, on `port` if that is free."""
        (self.folder / "users").mkdir(parents=True, exist_ok=True)
        lease = FileLock(self.folder / "users" / f"{uuid.uuid4().hex}.lock")
        keeper = None
        try:
            with self._gate:
                lease.acquire()
                if not self.running:
                    keeper = self._start_keeper(command, env, port)
            yield
        finally:
            lease.release()
            while self._abandoned():
                time.sleep(0.1)
            if keeper and not self.running:
                keeper.wait()

    @property
    def running(self) -> bool:
        return is_held(self.folder / "keeper.lock")

    def url(self) -> str:
        """Wait until the server listens."""
        while self.running:
            with suppress(FileNotFoundError):
                if address := self._address.read_text():
                    return address
            time.sleep(0.1)
        raise OSError(f"The server did not start; see {self.folder / 'server.log'}")

    def keep(self, command: Sequence[str], port: int) -> None:
        """The keeper's whole life."""
        with FileLock(self.folder / "keeper.lock") as alive:
            # Another program may take the port between the look and the start.
            process = self._start(command, port := _free(port))
            process = process or self._start(command, port := _free(0))
            while process or self._address.exists():
                with self._gate:
                    if not self._has_users():
                        _stop(process)
                        alive.release()
                        return
                if process is None or process.poll() is not None:
                    process = self._start(command, port)
                time.sleep(0.5)

    def _start_keeper(
        self, command: Sequence[str], env: Mapping[str, str], port: int
    ) -> subprocess.Popen[bytes]:
        self._address.unlink(missing_ok=True)
        with (self.folder / "server.log").open("w") as log:
            keeper = subprocess.Popen(
                [sys.executable, "-Pm", __name__, self.folder, str(port), *command],
                env=env,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=0,  # out of Ctrl-C's reach, so that it can record the interruption
            )
        while keeper.poll() is None and not self.running:
            time.sleep(0.02)
        return keeper

    def _start(self, command: Sequence[str], port: int) -> psutil.Popen | None:
        """The address is published only once our own child, and no other, listens there."""
        process = psutil.Popen([part.replace(PORT, str(port)) for part in command])
        while process.poll() is None:
            with self._gate:
                if not self._has_users():
                    return process
            with suppress(psutil.Error):
                for member in (process, *process.children(recursive=True)):
                    if any(link.laddr.port == port for link in member.net_connections("tcp4")):
                        self._address.write_text(f"http://{HOST}:{port}")
                        return process
            time.sleep(0.5)
        return None

    def _abandoned(self) -> bool:
        with self._gate:
            return self.running and not self._has_users()

    def _has_users(self) -> bool:
        for lease in self.folder.glob("users/*.lock"):
            if is_held(lease):
                return True
            lease.unlink(missing_ok=True)
        return False


def is_held(lock: Path) -> bool:
    """Whether a living process holds the lock file."""
    try:
        with FileLock(lock, blocking=False):
            return False
    except Timeout:
        return True


def _free(port: int) -> int:
    """`port`, or any other if it is busy or 0."""
    try:
        with socket.create_server((HOST, port)) as probe:
            return probe.getsockname()[1]
    except OSError:
        return _free(0)


def _stop(process: psutil.Popen | None) -> None:
    if process and process.poll() is None:
        family = [process, *process.children(recursive=True)]
        process.terminate()
        for stubborn in psutil.wait_procs(family, timeout=20)[1]:
            stubborn.kill()


if __name__ == "__main__":
    Server(Path(sys.argv[1])).keep(sys.argv[3:], int(sys.argv[2]))
