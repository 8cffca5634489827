"""The native half of `shproj`, and the command. Programs import `shproj` instead."""

import signal
import sys

from . import native


def main() -> int:
    # Python would only note a Ctrl-C, and wait for the command to end.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return native.command(["shproj", *sys.argv[1:]])
