"""The `bounds` command, and how it ends. Nothing slow is imported before Ctrl-C is provided for."""

import gc
import io
import os
import sys

from bounds.cli.signals import stopping


def main() -> None:
    # Each core has a worker already, and NumPy's threads would only compete with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with stopping():
        _run()


def _run() -> None:
    from bounds.cli.commands import app
    from bounds.cli.exits import BAD_INPUT
    from symbolic.errors import InputError

    try:
        try:
            app(prog_name="bounds")
        finally:
            sys.stdout.flush()
    except InputError as error:
        sys.stderr.write(f"{error}\n")
        sys.exit(BAD_INPUT)
    except OSError as error:  # Such as a full disk under standard output, which is then not tried again.
        sys.stdout = io.StringIO()
        sys.stderr.write("" if isinstance(error, BrokenPipeError) else f"bounds: {error}\n")
        sys.exit(BAD_INPUT)


def script() -> None:
    """As a process of its own, which need not look for garbage among its modules as they load, nor as it ends."""
    gc.set_threshold(100_000)
    try:
        main()
    finally:
        gc.freeze()
