import math

import pytest
from pydantic import ValidationError

from gate.errors import InputError
from tests.outputs.helpers import config, items_of, pool_of, rows

JUDGED = {"fields": {"judge": "score"}}


@pytest.mark.parametrize(
    ("given", "scores"),
    [
        ([0.25, 4, True, False, None, math.nan, math.inf], [0.25, 4, 1, 0, None, None, None]),
        (["0.5", "0,25", "80%", "4/5", "", "N/A", "oops"], [0.5, 0.25, 0.8, 0.8, None, None, None]),
        (["C", "P", "I", " Pass", "FAIL", "no"], [1, 0.5, 0, 1, 0, 0]),
        (["baseline", "baseline", "tie", "output"], [0, 0, 0.5, 1]),
        (["red", "green", "green", "amber", "green", "amber"], [0, 1, 1, 0.5, 1, 0.5]),
        ([{"score": 0.5}, {"label": "yes"}, [1]], [0.5, 1, None]),
    ],
)
def test_scores_become_numbers(tmp_path, given, scores):
    records = [row | {"score": score} for row, score in zip(rows(len(given)), given, strict=True)]
    assert [item.judge for item in items_of(tmp_path, records, JUDGED)] == scores
    assert [item.judge for item in items_of(tmp_path, records[::-1], JUDGED)] == scores[::-1]


def test_the_judge_is_read_only_when_named(tmp_path):
    assert pool_of(tmp_path, rows(2, judge=1)).judge is None


def test_a_judge_that_no_row_has_is_an_error(tmp_path):
    with pytest.raises(InputError, match=r"no row has a score in score.*did you mean scores"):
        pool_of(tmp_path, rows(2, scores=1), JUDGED)


def test_the_judge_cannot_be_shown():
    with pytest.raises(ValidationError, match="would sway raters"):
        config({"path": "o", "show": ["score"], **JUDGED})
