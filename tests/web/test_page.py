import json

import pytest

from tests.web.offline import write_page

pytestmark = pytest.mark.browser


def sent(tab):
    return json.loads(tab.page.locator("#sent").inner_text())


def test_a_rater_picks_their_name_and_hands_in_part_way(tabs, tmp_path):
    tab = tabs(write_page(tmp_path, ["one", "two"], raters=("ana", "ben")))
    tab.press("2")
    assert "Hello, ben" in tab.text
    assert tab.rate_all(lambda outputs: "y", limit=1) == [["one"]]
    tab.page.get_by_role("button", name="Hand in").click()
    assert [answer["answers"] for answer in sent(tab)] == [{"ok": "yes"}]
    tab.press("Escape", "n")
    assert tab.screen == "done"
    assert [answer["answers"]["ok"] for answer in sent(tab)] == ["yes", "no"]
