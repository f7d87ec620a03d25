"""Each page's whole job, in a browser, at two sizes."""

import os
from pathlib import Path

import numpy as np
import pytest
from cut_geometry import write_svg
from live_server import HANG_S
from PIL import Image
from playwright.sync_api import expect
from skimage import data
from sudoku_pictures import SOLUTION, page, photographed

from piecework.cut.classic import Style, classic_cut
from piecework.drawing.tab import Tab

SCREENS = {
    "desktop": {"viewport": {"width": 1200, "height": 800}},
    "phone": {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True, "color_scheme": "dark"},
}

expect.set_options(timeout=1000 * HANG_S)


@pytest.fixture(params=SCREENS)
def screen(request, browser, server):
    """A page on which any error, any sideways scrolling, or any request beyond the server fails the test."""
    context, troubles = browser.new_context(**SCREENS[request.param]), []
    screen = context.new_page()
    screen.on("pageerror", troubles.append)
    screen.on("dialog", troubles.append)
    screen.on("console", lambda message: troubles.append(message.text))
    screen.on("request", lambda sent: sent.url.startswith((server.address, "data:")) or troubles.append(sent.url))

    def seen(name):
        assert screen.evaluate("document.documentElement.scrollWidth") == screen.viewport_size["width"]
        if folder := os.environ.get("SCREENSHOTS"):
            screen.wait_for_timeout(400)
            screen.screenshot(path=Path(folder, f"{request.param}-{name}.png"))

    screen.seen = seen
    screen.goto(server.address)
    yield screen
    context.close()
    assert troubles == []


def press(screen, name):
    screen.get_by_role("button", name=name, exact=True).first.click()


def choose(screen, name, files):
    with screen.expect_file_chooser() as chooser:
        press(screen, name)
    chooser.value.set_files(files)


def as_file(name, path):
    return {"name": name, "mimeType": "image/jpeg", "buffer": path.read_bytes()}


@pytest.mark.slow
def test_a_jigsaw_from_photos_to_its_guide(screen, table, landscape, tmp_path):
    Image.fromarray(landscape).save(tmp_path / "box.jpg")
    (tmp_path / "notes.jpg").write_text("no picture")
    screen.seen("home")
    choose(
        screen,
        "Add photos",
        [as_file("<b onclick=alert(1)>.jpg", table.photos[0]), as_file("notes.jpg", tmp_path / "notes.jpg")],
    )
    expect(screen.get_by_role("alert")).to_contain_text("notes.jpg: is not a picture")
    expect(screen.locator(".photo")).to_contain_text(["Photo A · 12 pieces<b onclick=alert(1)>.jpg"])
    screen.seen("bad-photo")
    press(screen, "Dismiss")
    choose(screen, "Retake", table.photos[1])
    expect(screen.locator(".photo")).to_contain_text(["Photo B"])
    choose(screen, "Add photos", table.photos[0])
    choose(screen, "Add the box picture", tmp_path / "box.jpg")
    expect(screen.get_by_text("Box picture", exact=True)).to_be_visible()
    screen.seen("photos")

    press(screen, "Solve")
    expect(screen.get_by_text("24 of 24 pieces placed, 4 by 6.")).to_be_visible()
    screen.seen("solved")
    choose(screen, "Find these pieces", table.photos[1])
    expect(screen.get_by_role("heading", name="12 pieces found")).to_be_visible()
    screen.seen("found")
    press(screen, "Close")

    screen.get_by_role("link", name="Open the guide").click()
    for _ in range(2):
        with screen.expect_response(lambda response: response.request.method == "PATCH"):
            press(screen, "Next")
    screen.reload()
    expect(screen.locator("#step-count")).to_contain_text("Step 3 of 24")
    screen.seen("guide")
    press(screen, "No fit?")
    screen.seen("misfit")
    with screen.expect_navigation(timeout=1000 * HANG_S):
        screen.get_by_role("button", name="The one").click()
    screen.get_by_role("link", name="Back to the puzzle").click()
    expect(screen.get_by_text("You said:")).to_contain_text("does not fit")
    screen.seen("corrected")

    press(screen, "Delete")
    press(screen, "Delete it")
    expect(screen.get_by_role("button", name="Try a sample")).to_be_visible()


@pytest.mark.parametrize("screen", ["phone"], indirect=True)
@pytest.mark.slow
def test_the_sample_can_be_cancelled_and_solved_later(screen, server):
    press(screen, "Try a sample")
    expect(screen.get_by_role("button", name="Cancel")).to_be_visible()
    screen.seen("working")
    expect(screen.get_by_role("heading", name="Solved", exact=True)).to_be_visible()
    press(screen, "Remove")
    press(screen, "Remove it")
    press(screen, "Solve again")
    press(screen, "Cancel")
    expect(screen.get_by_role("button", name="Cancel")).to_be_hidden()
    screen.get_by_role("link", name="All puzzles").click()
    expect(screen.get_by_role("link", name="Sample").first).to_contain_text("Guide ready")
    screen.seen("list")


def test_a_sudoku_is_read_corrected_hinted_and_answered(screen, tmp_path):
    Image.fromarray(data.coffee()).save(tmp_path / "cup.png")
    Image.fromarray(photographed(page(written={0: "7", 5: "1"}))).save(tmp_path / "grid.png")
    screen.get_by_role("link", name="Sudoku").click()
    choose(screen, "Choose a photo", tmp_path / "cup.png")
    expect(screen.get_by_role("alert")).to_contain_text("cup.png: shows no sudoku")
    screen.seen("no-sudoku")
    choose(screen, "Choose a photo", tmp_path / "grid.png")
    expect(screen.get_by_label("Row 1, column 1, wrong")).to_have_value("7")
    screen.seen("sudoku")
    screen.get_by_label("Row 1, column 2").click()
    screen.keyboard.press("ArrowLeft")
    screen.keyboard.type("4")
    expect(screen.get_by_label("Row 1, column 1", exact=True)).to_be_focused()
    press(screen, "Hint")
    expect(screen.get_by_text("the only place left")).to_be_visible()
    screen.seen("hint")
    press(screen, "Answer")
    assert (
        "".join(screen.locator(".sudoku input").evaluate_all("all => all.map(cell => cell.value || cell.placeholder)"))
        == SOLUTION
    )
    expect(screen.get_by_alt_text("The answer, on your photo")).not_to_have_js_property("naturalWidth", 0)
    screen.seen("answer")


@pytest.mark.slow
def test_a_cut_is_made_and_another_is_repaired(screen, tmp_path, landscape):
    Image.fromarray(landscape).save(tmp_path / "art.jpg")
    screen.get_by_role("link", name="Cut").click()
    screen.get_by_label("Size").fill("14 x 10 cm")
    screen.get_by_label("Pieces", exact=True).fill("900")
    screen.seen("cut-form")
    press(screen, "Make the cut")
    expect(screen.get_by_role("alert")).to_contain_text("These would work")
    screen.get_by_label("Pieces", exact=True).fill("10")
    press(screen, "fish")
    choose(screen, "Add a picture to print", tmp_path / "art.jpg")
    press(screen, "Make the cut")
    expect(screen.get_by_role("heading", name="10 pieces 140")).to_be_visible()
    screen.seen("cut")
    with screen.expect_download() as download:
        screen.get_by_role("link", name="Download SVG").click()
    assert '<g id="cut"' in download.value.path().read_text()

    frail = classic_cut(2, 3, 90 + 60j, np.random.default_rng(0), Style(tab=Tab(neck=0.02)))
    press(screen, "Check a cut file")
    choose(
        screen,
        "Choose a cut file",
        write_svg(tmp_path / "frail.svg", [side for row in (*frail.across_mm, *frail.down_mm) for side in row]),
    )
    expect(screen.get_by_role("alert")).to_contain_text("thin neck")
    screen.seen("faults")
    press(screen, "Repair it")
    expect(screen.get_by_text("None is left.")).to_be_visible()
    screen.seen("repaired")
