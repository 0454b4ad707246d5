"""Keeping the services' processes running, and leaving none behind."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Self

from speakscore.errors import SpeakscoreError

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_TICK_S = 0.1
_DRAIN_S = 30
_STEADY_AFTER_S = 60
_MAX_FAILED_STARTS = 3

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    arguments: tuple[str, ...]
    environment: dict[str, str] = field(default_factory=dict)
    descriptors: tuple[int, ...] = ()


class _Child:
    """A service in its own process group, so that the terminal's Ctrl-C reaches only the supervisor."""

    def __init__(self, service: Service, failed_starts: int = 0, stdout: int | None = None) -> None:
        self.service = service
        self.name = " ".join(takewhile(lambda word: not word.startswith("--"), service.arguments))
        self.failed_starts = failed_starts
        self.started_at = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "speakscore.cli.child", *service.arguments],
            env=os.environ | service.environment,
            stdin=subprocess.PIPE,
            stdout=stdout,
            pass_fds=service.descriptors,
            start_new_session=True,
        )

    def kill(self) -> bytes:
        """End the process with its children, and return what it printed, if that was captured."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        return self.process.communicate()[0]

    def restart(self) -> "_Child":
        status = self.process.returncode
        self.kill()
        gave_up_early = status > 0 and time.monotonic() - self.started_at < _STEADY_AFTER_S
        failed_starts = self.failed_starts + 1 if gave_up_early else 0
        if failed_starts >= _MAX_FAILED_STARTS:
            raise SpeakscoreError(f"`speakscore {self.name}` cannot start. Its own message is above.")
        log.warning("restarting a service", extra={"service": self.name, "exit_status": status})
        return _Child(self.service, failed_starts)


class Supervisor:
    """Runs and restarts services. A first signal lets them finish their work, and a second kills them."""

    def __init__(self) -> None:
        self._children: list[_Child] = []
        self._signals = 0

    def __enter__(self) -> Self:
        for number in _STOP_SIGNALS:
            # Under nohup a hang-up is to be ignored.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._count_signal)
        return self

    def _count_signal(self, *_: object) -> None:
        self._signals += 1

    @property
    def stopping(self) -> bool:
        return self._signals > 0

    def run_once(self, service: Service) -> str:
        """Run a command to its end, and return the few lines that it prints."""
        if self.stopping:
            return ""
        self._children.append(child := _Child(service, stdout=subprocess.PIPE))
        while not self.stopping and child.process.poll() is None:
            time.sleep(_TICK_S)
        output = self._children.pop().kill()
        if child.process.returncode and not self.stopping:
            raise SpeakscoreError("The service cannot start. The cause is above.")
        return os.fsdecode(output)

    def start(self, services: list[Service]) -> None:
        for service in services:
            if not self.stopping:
                self._children.append(_Child(service))

    def watch(self, until: Callable[[], bool] = lambda: False) -> None:
        while not self.stopping and not until():
            for index, child in enumerate(self._children):
                if child.process.poll() is not None:
                    self._children[index] = child.restart()
            time.sleep(_TICK_S)

    def __exit__(self, *_: object) -> None:
        for child in self._children:
            child.process.terminate()
        deadline = time.monotonic() + _DRAIN_S
        while self._signals < 2 and time.monotonic() < deadline:
            if all(child.process.poll() is not None for child in self._children):
                break
            time.sleep(_TICK_S)
        for child in self._children:
            child.kill()
