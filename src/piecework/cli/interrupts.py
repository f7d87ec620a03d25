"""Make Ctrl-C prompt, whatever the command is in the middle of."""

import _thread
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from piecework.cli.exits import Exit
from piecework.core.clock import Deadline
from piecework.core.files import WRITING

_GRACE_S = 1.2  # For the command to stop by itself, and tidy up.
_RETRY_S = 0.02
_SHOW_CURSOR = b"\x1b[?25h\n"  # Progress bars hide it.


@contextmanager
def prompt_interrupts() -> Iterator[None]:
    """End the process if it lingers after Ctrl-C, but never with a traceback, or with a file half written.

    Python hears a signal only between its own steps, and one step in a library or a kernel can take many seconds.
    A socket hears it at once.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    state = _State()
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    threading.Thread(target=_watch, args=(receiver, state), daemon=True).start()
    earlier_fd, sys.unraisablehook = signal.set_wakeup_fd(sender.fileno()), state.on_unraisable
    signal.signal(signal.SIGINT, state.on_signal)
    try:
        yield
    except Exception:
        if not state.was_heard:  # Otherwise a library has made an error of its own out of the interrupt.
            raise
        raise KeyboardInterrupt from None
    finally:
        state.is_finishing = True
        with state.watcher_lock:
            state.finished.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.set_wakeup_fd(earlier_fd)
        sys.unraisablehook = state.earlier_hook
        sender.close()
    if state.is_put_off:
        raise KeyboardInterrupt


class _State:
    """Puts an interrupt off while it cannot be raised cleanly."""

    def __init__(self) -> None:
        self.finished = threading.Event()
        self.watcher_lock = threading.Lock()  # Held while the watcher acts, which it must not do after the finish.
        self.was_heard = self.is_put_off = self.is_finishing = False
        self.earlier_hook = sys.unraisablehook

    def on_signal(self, _number: int, frame: FrameType | None) -> None:
        """A compiled library that is interrupted as it is imported prints a traceback, or crashes."""
        while frame and frame.f_globals.get("__name__") not in ("importlib._bootstrap", "_frozen_importlib"):
            frame = frame.f_back
        self.was_heard, self.is_put_off = True, frame is not None or self.is_finishing
        if not self.is_put_off:
            raise KeyboardInterrupt

    def on_unraisable(self, event: "sys.UnraisableHookArgs") -> None:
        """Python prints an interrupt that falls in a finaliser or a callback, and goes on."""
        if event.exc_type is KeyboardInterrupt:
            self.is_put_off = True
        elif not self.was_heard:
            self.earlier_hook(event)


def _watch(receiver: socket.socket, state: _State) -> None:
    with receiver:
        while heard := receiver.recv(1):
            if heard[0] == signal.SIGINT:
                _insist(state)


def _insist(state: _State) -> None:
    """Repeat an interrupt that was put off, until the command ends. If that takes too long, end the process."""
    grace = Deadline(_GRACE_S)
    while not state.finished.wait(_RETRY_S):
        with state.watcher_lock:
            if state.finished.is_set():
                return
            if grace.is_over():
                with WRITING:
                    os.write(2, (_SHOW_CURSOR if sys.stderr.isatty() else b"") + b"Interrupted.\n")
                    os._exit(Exit.INTERRUPTED)
            if state.is_put_off:
                _thread.interrupt_main()
