"""From an empty index to pictures and back, with no terminal."""

import pytest
from playwright.sync_api import expect

from db import progress
from db.store import Store
from devtools.made_files import jpeg
from tests.web.browser.acting import press
from web.server import Site


def test_a_folder_is_chosen_scanned_rescanned_and_forgotten(visit, tmp_path):
    (folder := tmp_path / "Été <b>").mkdir()
    (folder / "a.jpg").write_bytes(jpeg(1))
    (folder / "a.mov").touch()
    Store(tmp_path / "index", create=True).close()
    with Site(tmp_path / "index", port=0) as site:
        page = visit(site)
        page.get_by_role("textbox", name="Folder").fill(str(tmp_path))
        press(page, folder.name)
        expect(page.get_by_role("textbox", name="Folder")).to_have_value(str(folder))
        expect(page.locator("#download")).to_contain_text("download")
        press(page, "Scan this folder")
        expect(page.locator("#scan")).to_contain_text("1 picture analysed")
        expect(page.locator("#figures")).to_contain_text("1video, not indexed")

        (folder / "b.jpg").write_bytes(b"")
        press(page, f"Rescan {folder}")
        expect(page.locator("#unreadable")).to_contain_text("b.jpg")

        press(page, f"Forget {folder}")
        press(page, "Forget")
        expect(page.locator("#roots li")).to_have_count(0)
        assert len(site.index.search()) == 0


def test_status_names_the_work_of_a_scan_and_stops_it(visit, site):
    with progress.hold(site.index.store, "reading") as publish:
        publish(progress.Progress("glancing", 5, 20, 2.0, 7.5))
        page = visit(site, "/status")
        expect(page.locator("#scan")).to_contain_text("Taking a first look")
        expect(page.locator("#scan")).to_contain_text("5 of 20 pictures")
        with page.expect_response("**/api/scan"):
            press(page, "Stop the scan")
        with pytest.raises(progress.Stopped):
            publish(progress.Progress("glancing"))
