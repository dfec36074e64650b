"""Runs the `leeway` command, which lies beside the library."""

import os
import signal
import sys

from ._library import LIBRARY_PATH


def main() -> None:
    # Python ignores these signals, and the command would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(LIBRARY_PATH.with_name("leeway"), ["leeway", *sys.argv[1:]])


if __name__ == "__main__":
    main()
