"""The `occlude` command."""

import signal
import sys

from ._core import run_command


def main() -> int:
    # Python's own handler would only run once the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(["occlude", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
