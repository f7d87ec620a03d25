"""Make Ctrl-C prompt, whatever the command is in the middle of."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from piecework.cli.exits import Exit
from piecework.core.files import WRITING

_GRACE_S = 1.2  # For the command to stop by itself, and tidy up.
_SHOW_CURSOR = b"\x1b[?25h\n"  # Progress bars hide it.


@contextmanager
def prompt_interrupts() -> Iterator[None]:
    """End the process if it lingers after Ctrl-C, but never with a file half written.

    Python hears a signal only between its own steps, and one step in a library or a kernel can take many seconds.
    A socket hears it at once.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    ear, mouth = socket.socketpair()
    mouth.setblocking(False)
    finished = threading.Event()
    threading.Thread(target=_watch, args=(ear, finished), daemon=True).start()
    earlier = signal.set_wakeup_fd(mouth.fileno())
    try:
        yield
    finally:
        finished.set()
        signal.set_wakeup_fd(earlier)
        mouth.close()


def _watch(ear: socket.socket, finished: threading.Event) -> None:
    with ear:
        while heard := ear.recv(1):
            if heard[0] == signal.SIGINT and not finished.wait(_GRACE_S):
                with WRITING:
                    os.write(2, (_SHOW_CURSOR if sys.stderr.isatty() else b"") + b"Interrupted.\n")
                    os._exit(Exit.INTERRUPTED)
