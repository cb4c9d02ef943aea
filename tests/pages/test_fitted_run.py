"""The pages, for the run file of a model that was trained elsewhere."""

from urllib.parse import quote

import pytest

from pages.ui.shared.shell import PAGES
from shapley_core import explain_fitted
from tests.support import houses

HARBOUR = quote('{"district": {"levels": ["harbour"]}}')
NEED_THE_MODEL = "coalitions", "compare"
FALSE_CLAIMS = "held-out", "held out", "noise", "not shown to matter", " nan", "undefined"


def appraisal(rows):
    return 1_800 * rows["area"].fillna(100) * (1 + (rows["district"] == "harbour") / 2) + 80_000


@pytest.mark.parametrize("target", ["price", None])
def test_every_page_works_or_says_why_not(session, tmp_path, target):
    explain_fitted(appraisal, houses(), target, background=8).save(tmp_path / "run.zip")
    session.open().upload(tmp_path / "run.zip")
    token = session.address("run")
    assert "What if" not in session.text()
    for page in PAGES.keys() - {"data", "games"}:
        shown = session.open(f"{page}?run={token}").text()
        assert "These are SHAP values of a model that was trained elsewhere" in shown, page
        assert ("not the model itself" in shown) == (page in NEED_THE_MODEL), page
        assert not session.app.error, page
        assert [claim for claim in FALSE_CLAIMS if claim in shown.lower()] == [], page
    session.open(f"segments?run={token}&filter={HARBOUR}")
    assert ("same make-up" in session.text().lower()) == bool(target)
    assert len(session.press("As the model sees it").figure("gap")["data"][0]["x"]) >= 2
    shown = session.open(f"data?run={token}").text()
    assert "SHAP values" in shown
    assert "under way" not in shown
