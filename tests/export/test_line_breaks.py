import csv
import io

import pandas as pd
import pytest

from shapley_core.export.spreadsheet import to_csv


def test_a_line_break_in_a_cell_or_a_name_starts_no_row():
    cells = ["x\r=4+4", "x\n=4+4", 'say "hi"\r\n=4+4', "plain"]
    text = to_csv(pd.DataFrame({"a\r=1": cells, "b": 1}))
    records = list(csv.reader(io.StringIO(text, newline="")))
    assert records == [["a\r'=1", "b"], *([cell.replace("=", "'="), "1"] for cell in cells)]
    assert text.endswith("\nplain,1\n")


@pytest.mark.parametrize("separator", ",;\t")
def test_no_cell_is_a_formula_wherever_a_spreadsheet_splits_the_lines(separator):
    cells = ["a;=6+6", "a\t+6+6", 'a;"=6+6";', "a; @b", "a\n-6+6;", "=6;=6"]
    text = to_csv(pd.DataFrame({"n": 1, "value: a;=6+6": cells}))
    split = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
    assert not [cell for cell in split if cell.lstrip(' "').startswith(tuple("=+-@"))]
    assert pd.read_csv(io.StringIO(text.replace("'", ""))).iloc[:, 1].tolist() == cells
