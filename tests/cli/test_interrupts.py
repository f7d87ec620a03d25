import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from piecework.jigsaw.store.transaction import LOCK

HANG_S = 100
# Stands for any long step outside Python: it lets other threads run, and hears no signal for hours.
STUCK = """
import hashlib, sys
from piecework.cli import main
from piecework.cli.commands import piecework

@piecework.command()
def stuck():
    print("Begun", file=sys.stderr, flush=True)
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1, 10_000)

main(["stuck"])
"""
INTERRUPTED_IMPORT = """
import signal, sys
sys.addaudithook(lambda event, of: event == "import" and of[0] == sys.argv[1] and signal.raise_signal(signal.SIGINT))
from piecework.cli import main
main(["sudoku", "make", "--count", "10000"])
"""
SWALLOWED = """
import signal
from piecework.cli import main
from piecework.cli.commands import piecework

class Finalised:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

def wrapped():
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt as error:
        raise SystemError from error

@piecework.command()
def swallow():
    {}

main(["swallow"])
"""
# The command ends just as the watcher repeats an interrupt that was put off.
LATE_RETRY = """
import _thread, signal, time
from piecework.cli import main
from piecework.cli.commands import piecework

interrupt_main, show = _thread.interrupt_main, print
_thread.interrupt_main = lambda: (time.sleep(0.3), interrupt_main())
__builtins__.print = lambda *words, **options: (time.sleep(0.5), show(*words, **options))

class Finalised:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

@piecework.command()
def swallow():
    Finalised()
    time.sleep(0.1)

main(["swallow"])
"""

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")


@contextmanager
def running(*arguments):
    def hear_interrupts():  # A test run in the background inherits a deaf ear.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [sys.executable, *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=hear_interrupts) as process:
        try:
            yield process
        finally:
            process.kill()


def test_an_interrupt_exits_with_130_and_writes_nothing(table, tmp_path):
    with running("-m", "piecework", "solve", table.folder, "-o", tmp_path / "out") as process:
        assert "Finding pieces" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(HANG_S) == 130
        assert "Traceback" not in process.stderr.read()
    # A busy machine may not tidy up in the time that it is given, and then leaves the folder with its empty lock.
    assert [path.name for path in tmp_path.glob("out/*")] in ([], [LOCK])


def test_a_step_that_hears_no_interrupt_is_ended_all_the_same():
    with running("-c", STUCK) as process:
        assert process.stderr.readline() == "Begun\n"
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.3)
        process.send_signal(signal.SIGINT)
        assert (process.wait(HANG_S), process.stderr.read()) == (130, "Interrupted.\n")


@pytest.mark.parametrize("module", ["socket", "click", "numpy._core._multiarray_umath"])
def test_an_interrupt_in_the_first_moments_gives_no_traceback(module):
    with running("-c", INTERRUPTED_IMPORT, module) as process:
        assert process.wait(HANG_S) == 130
        # It is put off until the imports are over, and by then the work may have begun.
        assert process.stderr.read().split() in (["Interrupted."], ["Making...", "Interrupted."])


@pytest.mark.parametrize("swallow", ["Finalised()", "wrapped()"])
def test_an_interrupt_that_is_swallowed_or_made_into_an_error_still_counts(swallow):
    with running("-c", SWALLOWED.format(swallow)) as process:
        assert (process.wait(HANG_S), process.stderr.read()) == (130, "Interrupted.\n")


def test_an_interrupt_is_not_repeated_after_the_command_has_ended():
    with running("-c", LATE_RETRY) as process:
        assert (process.wait(HANG_S), process.stderr.read()) == (130, "Interrupted.\n")
