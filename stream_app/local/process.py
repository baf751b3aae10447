"""Child processes that cannot outlive this one, and ports for them."""

import os
import signal
import socket
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

LOOPBACK = "127.0.0.1"

# The shell becomes the command, after leaving a watcher on our pipe. The pipe closes however we end,
# even by SIGKILL, and the watcher then ends the child's own process group.
_TETHER = 'exec 3<&0 </dev/null; (read -r _ <&3; kill -KILL 0) & exec "$@" 3<&-'


class Child:
    """A running command whose output is appended to `log`. Ctrl-C reaches only its parent."""

    def __init__(
        self, command: Sequence[str | Path], log: Path, env: Mapping[str, str] | None = None
    ) -> None:
        self._log = log
        with log.open("ab") as output:
            self._log_start = output.tell()
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _TETHER, "sh", *command],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                env=env,
                start_new_session=True,
            )
        self.pid = self._process.pid

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def output(self, last_lines: int | None = None) -> str:
        """What it has written so far."""
        with self._log.open("rb") as log:
            log.seek(self._log_start)
            lines = log.read().decode(errors="replace").splitlines()
        return "\n".join(lines[-last_lines:] if last_lines else lines)

    def wait(self) -> int:
        return self._process.wait()

    def stop(self, patience_s: float = 30) -> int:
        """Ask it to end, kill it after `patience_s` (0 kills at once), and return its exit status."""
        if patience_s:
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(patience_s)
        if self.running:
            os.killpg(self.pid, signal.SIGKILL)
        self._process.communicate()
        return self._process.returncode


def free_port(wanted: int = 0) -> int:
    """A loopback port on which nothing listens: any, or `wanted`, raising `OSError` if that is taken."""
    with socket.create_server((LOOPBACK, wanted)) as server:
        return int(server.getsockname()[1])


def _interrupt() -> None:
    raise KeyboardInterrupt


def on_termination(action: Callable[[], object] = _interrupt) -> None:
    """Act on the first Ctrl-C, SIGTERM or closed terminal, and ignore more, so that clean-up can finish."""
    endings = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        endings.append(signal.SIGHUP)

    def handle(*_: object) -> None:
        for ending in endings:
            signal.signal(ending, signal.SIG_IGN)
        action()

    for ending in endings:
        signal.signal(ending, handle)
