"""Ctrl-C and SIGTERM, as one exception that ends the command with no traceback."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class Stopped(BaseException):
    """Unlike `KeyboardInterrupt`, no library takes it for its own."""


@contextmanager
def stopping() -> Iterator[None]:
    """Exits with 128 plus the signal's number, as a shell reports it."""
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        raise Stopped

    def raise_again(lost: sys.UnraisableHookArgs) -> None:
        """Python drops an exception that falls in a finalizer, of which every term has one."""
        if not isinstance(lost.exc_value, Stopped):
            usual(lost)
            return
        from threading import Timer

        Timer(0.01, os.kill, [os.getpid(), received[-1]]).start()

    heeded = [number for number in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, stop) for number in heeded}
    usual, sys.unraisablehook = sys.unraisablehook, raise_again
    try:
        yield
    finally:
        sys.unraisablehook = usual
        for number, handler in before.items():
            signal.signal(number, handler)
        if received:  # Whatever it has become on the way: an import that it cuts short may raise another.
            sys.exit(128 + received[0])
