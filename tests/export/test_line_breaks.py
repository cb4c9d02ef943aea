import csv
import io

import pandas as pd

from shapley_core.export.spreadsheet import to_csv


def test_a_line_break_in_a_cell_or_a_name_starts_no_row():
    cells = ["x\r=4+4", "x\n=4+4", 'say "hi"\r\n=4+4', "plain"]
    text = to_csv(pd.DataFrame({"a\r=1": cells, "b": 1}))
    records = list(csv.reader(io.StringIO(text, newline="")))
    assert records == [["a\r=1", "b"], *([cell, "1"] for cell in cells)]
    assert text.endswith("\nplain,1\n")
