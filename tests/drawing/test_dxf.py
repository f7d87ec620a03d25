"""Writing DXF files from several threads."""

import threading
from concurrent.futures import ThreadPoolExecutor

import ezdxf

from piecework.drawing import dxf
from piecework.drawing.sheet import Layer, Sheet, Text

SHEET = Sheet(40 + 10j, [Layer("names", [Text("cat", 20 + 5j, 7)])])


def test_a_write_that_ends_does_not_unsettle_one_that_began_meanwhile(monkeypatch):
    alone, make_document = dxf.dxf_of(SHEET), dxf._document
    first_began, second_began = threading.Event(), threading.Event()

    def interleaved(sheet):
        if first_began.is_set():
            second_began.set()
            first.result()
        else:
            first_began.set()
            second_began.wait(0.2)  # In vain, if the second waits its turn.
        return make_document(sheet)

    monkeypatch.setattr(dxf, "_document", interleaved)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(dxf.dxf_of, SHEET)
        first_began.wait()
        assert dxf.dxf_of(SHEET) == first.result() == alone
    assert not ezdxf.options.write_fixed_meta_data_for_testing
