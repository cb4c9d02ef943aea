from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from shapley_core import explain, read_table
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.runs.choices import Choices
from shapley_core.runs.draft import Draft
from shapley_core.runs.queue import RunQueue
from tests.runs.test_queue import ended
from tests.support import houses, numbers, policies

CALENDAR = "built: weekday", "built: month"


def draft_of(table, **choices):
    return Draft("t.csv", table.to_csv(index=False).encode(), Choices(**choices))


def settings_of(draft, change=lambda choices: choices):
    draft.choices = change(draft.choices)
    return draft.read().job().request.settings


def test_dropped_and_added_columns_outlive_every_other_change():
    draft = draft_of(numbers().assign(id=range(120)))
    settings_of(
        draft, lambda c: c.with_ticks(["x0", "x1"], used=False).with_ticks(["id"], used=True)
    )
    for change in [
        lambda c: c.with_marker("-200"),
        lambda c: c.with_type("x0", "category"),
        lambda c: c.with_target("x0").with_type("x0", "number"),
        lambda c: c.with_target("y"),
    ]:
        assert set(settings_of(draft, change).players) - {"y"} == {"x2", "x3", "id"}


def test_a_column_with_a_role_is_no_feature_until_it_loses_the_role():
    draft = draft_of(houses().drop(columns="band"))
    roles = settings_of(draft, lambda c: c.with_settings(time="built", controls=["area"]))
    assert (list(roles.players), roles.time) == (["district", "garden", *CALENDAR], "built")
    assert len(settings_of(draft, lambda c: c.with_settings(time=None, controls=[])).players) == 6


def test_a_control_that_is_not_on_offer_waits():
    draft = draft_of(numbers(), target="x0", settings={"controls": ["x0", "x1", "gone"]})
    assert settings_of(draft).controls == ["x1"]
    assert settings_of(draft, lambda c: c.with_target("y")).controls == ["x0", "x1"]


def test_groups_keep_their_names_and_take_columns_from_each_other():
    draft = draft_of(numbers(), groups={"x0": "group 1", "x1": "group 2", "x2": "group 2"})
    emptied = settings_of(draft, lambda c: c.with_group("", ["x0"]))
    assert emptied.players == {"x0": ["x0"], "group 2": ["x1", "x2"], "x3": ["x3"]}
    more = settings_of(draft, lambda c: c.with_group("late", ["x2", "x3"]))
    assert more.players == {"x0": ["x0"], "group 2": ["x1"], "late": ["x2", "x3"]}


def test_a_group_has_one_stage_and_an_empty_stage_is_skipped():
    draft = draft_of(numbers(), stages={"x0": 1, "x1": 3, "x2": 5})
    joined = settings_of(draft, lambda c: c.with_group("g", ["x2"]).with_group("g", ["x0"]))
    assert joined.order == [["x1"], ["g"]]
    assert settings_of(draft, lambda c: c.with_ticks(["x1"], used=False)).order == [["g"]]
    assert settings_of(draft, lambda c: c.with_stage("x0", None)).order == []


def test_a_stored_request_gives_itself_again():
    features = {"size": ["x0", "x1"], "id": "id", "renamed": "x2"}
    table = numbers().assign(id=range(120), name=[f"n{n}" for n in range(120)], w=[1, 2] * 60)
    settings = {"evaluation": "split", "test_fraction": 0.35, "budget": 8, "tolerance": 0}
    options = {"model_options": {"n_estimators": 7}, "seed": 3}
    request = explain(table, "y", features, **settings, **options).request
    for stored in (request, request.keeping(["size"])):
        assert settings_of(Draft.of(stored)) == stored.settings


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
def test_a_stored_run_can_move_to_another_kind_of_target_and_any_model(model):
    request = explain(houses(60), "price", ["band"], model=model).request
    assert settings_of(Draft.of(request), lambda c: c.with_target("band")).target == "band"
    for other in MODELS:
        assert settings_of(Draft.of(request), lambda c, m=other: c.with_settings(model=m)).model


def test_a_run_with_ones_own_estimator_reopens_with_the_usual_model():
    request = explain(numbers(), "y", ["x0"], model=Ridge(), n_jobs=1).request
    assert settings_of(Draft.of(request)).model == "blend"


def test_an_impossible_type_is_undone_and_the_earlier_ones_stay():
    draft = draft_of(numbers(), reading={"types": {"x0": "category", "gone": "date"}})
    before = draft.read().table
    draft.choices = draft.choices.with_type("x0", "date").with_type("x1", "date")
    table = draft.read().table
    assert [refusal[:4] for refusal in draft.refused_types] == ['"x0"', '"x1"']
    assert table.equals(before) and before["x0"].dtype == "category"
    assert draft.choices.reading["types"] == {"x0": "category", "gone": "date"}
    assert draft.read().table is table


def test_only_markers_that_match_nothing_are_idle():
    table = houses().fillna({"district": "not measured", "area": -200})
    draft = draft_of(table.assign(price=["unclear", *table["price"][1:]]))
    draft.read()
    for marker in ["not measured", "nope", "-200.0", "unclear", "-7"]:
        draft.choices = draft.choices.with_marker(marker)
        draft.read()
    assert draft.idle_markers == ["nope", "-7"]
    assert draft.table["district"].isna().equals(houses()["district"].isna())


def test_an_option_changed_during_a_reading_is_not_taken_as_read(monkeypatch):
    draft = draft_of(houses().fillna({"area": -200}))

    def read_while_a_marker_is_added(*arguments, **options):
        draft.choices = draft.choices.with_marker("-200")
        return read_table(*arguments, **options)

    monkeypatch.setattr("shapley_core.runs.upload.read_table", read_while_a_marker_is_added)
    assert [draft.read().table["area"].hasnans for _ in range(2)] == [False, True]


def test_hidden_details_go_with_the_choice_that_they_were_made_for():
    refined = Choices(settings={"method": "branches", "effort": 400, "tolerance": 0, "seed": 3})
    assert refined.with_settings(method="branches") == refined
    auto = refined.with_settings(method="auto")
    assert [auto.setting(name) for name in ("effort", "tolerance", "seed")] == [None, 0.02, 3]


def test_asking_twice_gives_one_run_unless_it_was_cut_short(tmp_path):
    gate, draft = [], draft_of(numbers(30, 2))
    queue = RunQueue(tmp_path / "runs", tmp_path / "cache", is_ready=lambda _: bool(gate))
    job = draft.read().job()
    cancelled = draft.start(job, queue)
    assert draft.start(job, queue) is cancelled
    queue.stop(cancelled)
    gate.append("open")
    finished = ended(draft.start(job, queue))
    assert finished is not cancelled
    assert draft.start(job, queue) is finished
    queue.delete(finished)
    assert ended(draft.start(job, queue)).token != finished.token


def test_a_control_comes_back_with_its_tick():
    draft, columns = draft_of(numbers(), settings={"controls": ["x0"]}), ["x0", "x1"]
    cleared = settings_of(draft, lambda c: c.with_ticks(columns, used=False))
    assert (cleared.controls, list(cleared.players)) == ([], ["x2", "x3"])
    assert settings_of(draft, lambda c: c.with_ticks(columns, used=True)).controls == ["x0"]


def test_a_rate_and_a_role_do_not_follow_to_another_sheet_but_wait_there():
    with pd.ExcelWriter(book := BytesIO()) as sheets:
        policies().to_excel(sheets, sheet_name="policies", index=False)
        numbers().assign(holders=5).to_excel(sheets, sheet_name="other", index=False)
    settings = {"per": "holders", "hold_out_by": ["age"], "blanks": {"power": [40]}}
    draft = Draft("t.xlsx", book.getvalue(), Choices(target="claims", settings=settings))
    other = settings_of(draft, lambda c: c.with_reading(sheet="other"))
    assert (other.target, other.per, other.hold_out_by) == ("y", None, [])
    assert settings_of(draft, lambda c: c.with_reading(sheet="policies")).per == "holders"


def test_a_suggested_group_is_named_after_the_columns_that_it_has():
    draft = draft_of(numbers())
    settings_of(draft, lambda c: c.with_suggested_groups({"x0 + x1 + x2": ["x0", "x1", "x2"]}))
    assert "x1 + x2" in settings_of(draft, lambda c: c.with_ticks(["x0"], used=False)).players
    assert list(settings_of(draft, lambda c: c.with_group("", ["x1"])).players) == [
        "x1",
        "x2",
        "x3",
    ]


def test_a_file_sent_again_is_read_as_its_run_read_it():
    table = numbers().assign(floor=np.arange(120) % 4, unused=1)
    first = draft_of(table, reading={"types": {"floor": "category"}})
    request = first.read().job().request
    again = draft_of(table).as_read_for(request)
    assert "unused" in again.read().table and settings_of(again) == request.settings
    assert draft_of(table.assign(x0=0)).as_read_for(request) is None
