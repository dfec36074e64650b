"""Runs the `leeway` command, which lies beside the library."""

import os
import signal
import sys

from ._library import LIBRARY_PATH
from ._view_command import run_view


def main() -> None:
    command = LIBRARY_PATH.with_name("leeway")
    if sys.argv[1:2] == ["view"]:
        sys.exit(run_view(command, sys.argv[1:]))
    # Python ignores these signals, and the command would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(command, ["leeway", *sys.argv[1:]])


if __name__ == "__main__":
    main()
