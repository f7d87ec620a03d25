"""The jigsaw page, in a browser, at two sizes."""

import re

import pytest
from page_actions import as_file, choose, tap
from PIL import Image
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
on_a_phone = pytest.mark.parametrize("screen", ["phone"], indirect=True)


def test_a_jigsaw_from_photos_to_its_guide(screen, table, landscape, tmp_path):
    Image.fromarray(landscape).save(tmp_path / "box.jpg")
    Image.open(table.photos[0]).rotate(180).save(tmp_path / "again.jpg", quality=95)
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
    tap(screen, "Dismiss")
    tap(screen, "Retake")
    expect(screen.get_by_role("dialog")).to_contain_text("If the new photo replaces photo A, that one is removed")
    screen.seen("retake")
    choose(screen, "Replace photo A", table.photos[1])
    expect(screen.locator(".photo")).to_contain_text(["Photo B"])
    choose(screen, "Add photos", [table.photos[0], tmp_path / "again.jpg"])
    choose(screen, "Add the box picture", tmp_path / "box.jpg")
    expect(screen.get_by_text("Box picture", exact=True)).to_be_visible()
    screen.seen("photos")

    tap(screen, "Solve")
    expect(screen.get_by_text("24 of 24 pieces placed, in a puzzle of 4 by 6.")).to_be_visible()
    expect(screen.get_by_role("heading", name="Photos")).to_have_text("Photos 24 loose pieces")  # Of 36 in view.
    screen.seen("solved")
    tap(screen, "Places on the box")
    expect(screen.get_by_role("img", name="24 pieces found on the box")).to_be_in_viewport()
    tap(screen, "Close")
    screen.locator(".box").get_by_role("button", name="Remove").click()
    screen.wait_for_timeout(400)
    tap(screen, "Remove it")
    expect(screen.get_by_role("button", name="Add the box picture", exact=True)).to_be_visible()

    choose(screen, "Find these pieces", table.photos[1])
    expect(screen.locator("#photo-choice option:checked")).to_have_text("New photo: 12 found")
    screen.seen("found")
    tap(screen, "Back to the puzzle", "link")
    tap(screen, "Delete the puzzle")
    tap(screen, "Delete it")
    expect(screen.get_by_role("button", name="Try a sample")).to_be_visible()


def test_a_half_done_puzzle_says_what_is_missing_and_its_guide_is_in_view(screen, server, moved_in):
    puzzle = server.settled(moved_in.path)
    puzzle["solution"] |= {"status": "partial", "built": 982, "gaps": 3}
    puzzle["photos"][0] |= {"pieces": 0, "parts": 1}
    screen.route("**/api/puzzles/*", lambda route: route.fulfill(json=puzzle))
    screen.goto(moved_in.page)
    expect(screen.get_by_role("heading", name="Solved, but for 3 gaps")).to_be_visible()
    expect(screen.get_by_role("img", name="The assembled puzzle")).not_to_have_js_property("naturalWidth", 0)
    expect(screen.get_by_role("link", name="Open the guide")).to_be_in_viewport(ratio=1)
    expect(screen.locator(".photo strong").first).to_have_text("Photo A · 1 built part")


def test_a_lost_upload_is_named_and_can_be_sent_again(screen, moved_in, table):
    screen.may_fail_to_load = True
    screen.goto(moved_in.page)
    screen.route("**/api/uploads*", lambda route: route.abort())
    choose(screen, "Add photos", [as_file("lost.jpg", table.photos[0])])
    alert = screen.get_by_role("alert")
    expect(alert).to_contain_text("lost.jpg was not sent.")
    screen.unroute("**/api/uploads*")
    with screen.expect_response(lambda response: "/api/puzzles/" in response.url):
        expect(alert).to_be_in_viewport()
    expect(alert).to_contain_text("lost.jpg")
    screen.seen("lost")
    with screen.expect_response("**/photos") as sent:
        tap(screen, "Send again")
    assert sent.value.ok


def test_a_failed_delete_is_told_on_screen_and_can_be_tried_again(screen, moved_in):
    screen.may_fail_to_load = True
    screen.goto(moved_in.page)
    screen.route("**/api/**", lambda route: route.abort() if route.request.method == "DELETE" else route.fallback())
    tap(screen, "Delete the puzzle")
    tap(screen, "Delete it")
    expect(screen.get_by_role("alert")).to_contain_text("The puzzle was not deleted.")
    expect(screen.get_by_role("alert")).to_be_in_viewport()
    screen.unroute("**/api/**")
    tap(screen, "Delete the puzzle")
    tap(screen, "Delete it")
    expect(screen.get_by_role("button", name="Try a sample")).to_be_visible()
    assert not moved_in.folder.exists()


def test_a_folder_of_any_name_is_listed_and_its_downloads_bear_its_title(screen, moved_in):
    screen.reload()
    tap(screen, re.compile(re.escape(moved_in.name)), "link")
    expect(screen.get_by_role("img", name="The assembled puzzle")).not_to_have_js_property("naturalWidth", 0)
    with screen.expect_response(lambda response: response.request.method == "PATCH"):
        screen.get_by_label("Name of the puzzle").fill("Zürich by night")
        screen.keyboard.press("Enter")
    for name, role, suffix in (("Download the puzzle", "link", "zip"), ("Print the guide", "button", "pdf")):
        with screen.expect_download() as download:
            tap(screen, name, role)
        assert download.value.suggested_filename == f"Zürich by night.{suffix}"


def test_a_double_tap_makes_one_sample_and_cancelling_it_shows_no_error(screen, server):
    count = len(server.client.get("puzzles").json())
    screen.get_by_role("button", name="Try a sample").dblclick()
    screen.wait_for_timeout(400)
    tap(screen, "Cancel")
    names = [puzzle["name"] for puzzle in server.client.get("puzzles").json()]
    assert len(set(names)) == len(names) == count + 1
    assert server.settled(f"puzzles/{screen.url.split('/')[-1]}")["notices"] == []


@on_a_phone
def test_a_phone_has_a_button_for_its_camera(screen):
    with screen.expect_file_chooser() as chooser:
        tap(screen, "Use the camera (Add photos)")
    assert [chooser.value.element.get_attribute(name) for name in ("accept", "capture")] == ["image/*", "environment"]


@on_a_phone
def test_every_tab_is_on_screen_with_large_text(screen):
    screen.set_viewport_size({"width": 240, "height": 427})  # As at 150%.
    for tab in screen.locator("nav a").all():
        expect(tab).to_be_in_viewport(ratio=1)
    screen.seen("large-text")


@on_a_phone
def test_the_sample_is_solved_and_a_later_solve_can_be_cancelled(screen):
    tap(screen, "Try a sample")
    expect(screen.get_by_role("button", name="Cancel")).to_be_visible()
    screen.seen("working")
    expect(screen.get_by_role("heading", name="Solved", exact=True)).to_be_visible()
    tap(screen, "Remove")
    tap(screen, "Remove it")
    tap(screen, "Solve again")
    screen.get_by_role("button", name="Cancel").dispatch_event("click")
    expect(screen.get_by_role("button", name="Cancel")).to_be_hidden()
    tap(screen, "‹ All puzzles", "link")  # noqa: RUF001
    expect(screen.get_by_role("link", name="Sample").first).to_contain_text("Guide ready")
    screen.seen("list")
