"""The parent's end of a child process: start it, ask it one thing at a time, and end it."""

import atexit
import contextlib
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from siht_edu.checks.calling import Outcome
from siht_edu.checks.limits import CAPS_MEMORY, MEMORY

LONGEST_REPLY = 4 * 2**20

_ENVIRONMENT = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
_LAUNCH = (
    f"import os, sys; os.environ.update({_ENVIRONMENT}, MPLBACKEND='Agg');"
    "sys.path.append(sys.argv.pop()); from siht_edu.checks.worker import main; main()"
)


class Child:
    """A new interpreter, which holds nothing of this process, under the command `prefix`."""

    def __init__(
        self,
        prefix: Sequence[str] = (),
        folder: Path | None = None,
        give_up: Callable[[], bool] = lambda: False,
    ) -> None:
        self.give_up = give_up
        self.exchange: threading.Thread | None = None
        self.process: Any = subprocess.Popen(
            [*prefix, sys.executable, "-P", "-c", _LAUNCH, str(Path(__file__).parents[2])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            start_new_session=True,  # this and the next keep it out of reach of Ctrl-C
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def start(self, seconds: float, memory: int = MEMORY) -> None:
        """Wait until it is ready, and set its limits."""
        # The child counts its own CPU time. This catches code that sleeps or stops that clock.
        self.patience, self.memory = 20 + 4 * seconds, memory
        if self.ask("start", seconds, memory).failure:  # no student's code has run yet
            self._kill()
            reason = self.process.stderr.read().decode(errors="replace").strip()[-500:]
            self.close()
            raise OSError(f"could not start the process that runs answers: {reason}")

    def ask(self, *request: Any) -> Outcome:
        received = []

        def exchange() -> None:
            with contextlib.suppress(OSError, ValueError):
                self.process.stdin.write(pickle.dumps(request))
                self.process.stdin.flush()
                received.append(self.process.stdout.readline(LONGEST_REPLY))

        self.exchange = threading.Thread(target=exchange, daemon=True)
        self.exchange.start()
        deadline = time.monotonic() + self.patience
        while self.exchange.is_alive():
            self.exchange.join(0.1)
            if time.monotonic() > deadline or (request[0] != "start" and self.give_up()):
                return Outcome(failure="time")
            if not CAPS_MEMORY and self.exchange.is_alive() and self._size() > self.memory:
                return Outcome(failure="memory")
        try:
            return Outcome.from_reply(json.loads(received[0]))
        except (IndexError, ValueError, RecursionError):
            return Outcome(failure="time" if self._ran_out_of_time(b"".join(received)) else "died")

    def _size(self) -> int:
        import psutil

        with contextlib.suppress(psutil.Error):  # on Windows, an environment's Python is a launcher
            first = psutil.Process(self.process.pid)
            return sum(one.memory_info().rss for one in [first, *first.children(recursive=True)])
        return 0

    def _ran_out_of_time(self, last_words: bytes) -> bool:
        """Whether the timer of `limits` ended it."""
        if last_words:
            return last_words.startswith(b"Timeout (")
        timer = getattr(signal, "SIGPROF", 0)
        with contextlib.suppress(subprocess.TimeoutExpired):
            code = self.process.wait(2)
            return bool(timer) and code in (-timer, 128 + timer)  # a prefix adds 128
        return False

    def _kill(self) -> None:
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            if sys.platform == "win32":
                self.process.kill()
            else:
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait(2)

    def close(self) -> None:
        """Kill the process, and any that it started."""
        self._kill()
        if self.exchange:
            self.exchange.join(1)
            if self.exchange.is_alive():  # closing a pipe that is being read would block
                return
        for pipe in (self.process.stdin, self.process.stdout, self.process.stderr):
            with contextlib.suppress(OSError):
                pipe.close()


# Processes that were started ahead of time, so that a check in a notebook need not wait.
_waiting: list[Child] = []
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_waiting.clear)


def start_ahead(count: int) -> None:
    while len(_waiting) < count:
        _waiting.append(_new_child())


def waiting_child() -> Child:
    """A process that has run nothing yet. Any thread may ask for one."""
    with contextlib.suppress(IndexError):
        while (child := _waiting.pop()).process.poll() is not None:
            child.close()
        return child
    return _new_child()


def _new_child() -> Child:
    return Child(folder=Path(sys.prefix))  # Windows cannot delete a folder that a process is in


@atexit.register
def _end_waiting() -> None:
    while _waiting:
        _waiting.pop().close()
