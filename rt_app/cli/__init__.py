"""The `rt` command and its exit codes. Each command imports what it needs only when it runs."""

import atexit
import gc
import sys
from errno import EDQUOT, ENOSPC

from rt_app.cli.commands import app

__all__ = ["app", "main"]


def main() -> None:
    gc.set_threshold(50_000)  # or a quarter of the imports' time goes to searching for cycles
    atexit.register(gc.freeze)  # or Python ends by searching torch and Ray for cycles, which takes seconds
    try:
        app(prog_name="rt")
    except (ValueError, OSError, RuntimeError) as error:
        from rt_core import InputError, TrainingError

        # A user's path may be a file, missing or forbidden, a disk full, and a server down. Anything else is a bug.
        if isinstance(error, OSError) and error.filename:
            message, code = f"{error.filename}: {error.strerror}", 1 if error.errno in (ENOSPC, EDQUOT) else 2
        elif isinstance(error, InputError | ConnectionError | TrainingError):
            message, code = str(error), 2 if isinstance(error, InputError) else 1
        else:
            raise
        print(f"error: {message}", *getattr(error, "__notes__", ()), sep="\n", file=sys.stderr)
        sys.exit(code)
