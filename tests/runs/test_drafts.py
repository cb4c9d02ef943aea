from shapley_core.limits import MEGABYTE
from shapley_core.runs.choices import Choices
from shapley_core.runs.draft import Draft
from shapley_core.runs.draft_store import Drafts


def left(drafts, content=b"a,b\n1,2\n", **fields):
    """The id of a draft that was used, and that no page holds any more."""
    draft = Draft("t.csv", content, **fields)
    drafts.add("me", draft)
    drafts.renew("me", draft)
    return draft.id


def test_a_draft_lasts_a_day_from_its_last_use_or_while_a_page_holds_it():
    hours = [0]
    drafts = Drafts(clock=lambda: hours[0] * 3_600)
    idle, used, held = left(drafts), left(drafts), drafts.find("me", left(drafts))
    hours[0] = 23
    assert drafts.find("me", idle)
    drafts.renew("me", drafts.find("me", used))
    hours[0] = 25
    assert [bool(drafts.find("me", id)) for id in (idle, used, held.id)] == [False, True, True]


def test_the_least_recently_used_make_room_but_not_for_a_giant(monkeypatch):
    monkeypatch.setattr("shapley_core.runs.draft_store.MEMORY_BYTES", 5 * MEGABYTE)
    drafts = Drafts()
    ids = [left(drafts, bytes(size * MEGABYTE)) for size in (2, 2, 2, 5)]
    assert [bool(drafts.find("me", id)) for id in ids] == [False, True, True, False]


def test_a_removed_file_is_not_brought_back_by_a_page_that_still_holds_it():
    drafts = Drafts()
    held = drafts.find("me", left(drafts))
    twin, other = left(drafts), left(drafts, b"c\n3\n")
    drafts.remove("someone else", held)
    assert drafts.find("me", twin)
    drafts.remove("me", held)
    drafts.renew("me", held)
    assert [bool(drafts.find("me", id)) for id in (held.id, twin, other)] == [False, False, True]


def test_a_file_goes_with_the_last_of_its_runs_and_a_runs_own_columns_with_that_run():
    drafts, runs = Drafts(), {"first": Choices(), "second": Choices()}
    file, columns = left(drafts, runs=dict(runs)), left(drafts, None, runs=dict(runs))
    drafts.forget_run("first")
    assert [bool(drafts.find("me", id)) for id in (file, columns)] == [True, False]
    drafts.forget_run("second")
    assert drafts.find("me", file) is None


def test_a_file_continues_with_the_draft_that_was_used_last():
    drafts = Drafts()
    edited, reopened = left(drafts), left(drafts)
    assert drafts.uploads("me")[0].id == reopened
    drafts.renew("me", drafts.find("me", edited))  # as Back does
    assert drafts.uploads("me")[0].id == edited
