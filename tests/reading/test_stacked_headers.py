"""Headers of several rows are joined into names, and nothing else is."""

import pandas as pd
import pytest

NUMBERS = "".join(f"Town {n},{n}.5,{n * 3},{n * 7},{n}.25\n" for n in range(12))
ANSWERS = "".join(f"{n + 500},{'Ja' if n % 2 else 'Nein'},{'ABC'[n % 3]}ach\n" for n in range(12))
WORDS = "".join(line.partition(",")[2] + "\n" for line in ANSWERS.split())
TICKS = "".join(f"{n + 500},{'Tea' * (n % 2)},{'Milk' * (n % 3 > 0)}\n" for n in range(12))
JOINED = ["Town", "Men - Young", "Men - Old", "Women - Young", "Women - Old"]
CASES = {
    "spans": ("Town,Men,,Women,\n,Young,Old,Young,Old\n", NUMBERS, JOINED),
    "first name below": (",Men,,Women,\nTown,Young,Old,Young,Old\n", NUMBERS, JOINED),
    "heads repeated": ("Town,Men,Men,Women,Women\n,Young,Old,Young,Old\n", NUMBERS, JOINED),
    "under a title": ("Census\n\nTown,Men,,Women\n,Young,Old,Young,Old\n", NUMBERS, JOINED),
    "right under a title": (
        "Census,,,,\nTown,Men,,Women,\n,Young,Old,Young,Old\n",
        NUMBERS,
        JOINED,
    ),
    "from pandas": (",Men,Men,Women,Women\n,Young,Old,Young,Old\nTown,,,,\n", NUMBERS, JOINED),
    "years below": (
        "Town,In,,Out,\n,2020,2021,2020,2021\n",
        NUMBERS,
        ["Town", "In - 2020", "In - 2021", "Out - 2020", "Out - 2021"],
    ),
    "years below, first name too": (
        ",In,,Out,\nTown,2020,2021,2020,2021\n",
        NUMBERS,
        ["Town", "In - 2020", "In - 2021", "Out - 2020", "Out - 2021"],
    ),
    "years above": (
        "Town,2020,,2021,\n,In,Out,In,Out\n",
        NUMBERS,
        ["Town", "2020 - In", "2020 - Out", "2021 - In", "2021 - Out"],
    ),
    "one wide span": (
        "Town,Sales,,,\n,Q1,Q2,Q3,Q4\n",
        NUMBERS,
        ["Town", *(f"Sales - Q{n}" for n in (1, 2, 3, 4))],
    ),
    "three rows": (
        "Town,People,,,\n,Men,,Women,\n,Young,Old,Young,Old\n",
        NUMBERS,
        ["Town", *(f"People - {name}" for name in JOINED[1:])],
    ),
    "some columns alone": (
        "Town,Area,Sales,,Rank\n,,In,Out,\n",
        NUMBERS,
        ["Town", "Area", "Sales - In", "Sales - Out", "Rank"],
    ),
    "a filler in Swedish": ("Nr,Boot?,Wo?\n,Svar,Svar\n", ANSWERS, ["Nr", "Boot?", "Wo?"]),
    "fillers and no numbers": ("Boat?,Where?\nResponse,Response\n", WORDS, ["Boat?", "Where?"]),
    "options": ("Nr,Drinks?,\n,Tea,Milk\n", TICKS, ["Nr", "Drinks? - Tea", "Drinks? - Milk"]),
    "questions under codes": (
        'ResponseId,Q1,Q2\nResponse ID,A boat?,Where?\n"{""Id"":1}","{""Id"":2}","{""Id"":3}"\n',
        ANSWERS,
        ["ResponseId", "Q1 - A boat?", "Q2 - Where?"],
    ),
    "units": ("Town,a,b,c,d\n,km,kg,%,m²\n", NUMBERS, ["Town", *"abcd"]),
    "a centred title": (",,Census,,\nTown,a,b,c,d\n", NUMBERS, ["Town", *"abcd"]),
    "a title and a date": ("Census,,Printed 1 May,,\nTown,a,b,c,d\n", NUMBERS, ["Town", *"abcd"]),
    "a fact above": ("Station:,Kiel\n,a,b,c,d\n", NUMBERS, ["column 1", *"abcd"]),
}


@pytest.mark.parametrize(("header", "body", "names"), CASES.values(), ids=CASES)
def test_the_header_gives_the_names_and_the_rest_the_rows(header, body, names, read):
    plain = read(",".join(names) + "\n" + body)
    pd.testing.assert_frame_equal(read(header + body), plain)
    assert len(plain) == 12


def test_cells_merged_in_a_sheet_span_their_columns_and_rows(read, xlsx):
    def merge(book):
        for cells in ("A1:A2", "B1:C1", "D1:E1"):
            book["Data"].merge_cells(cells)

    lines = ("Town,Men,,Women,\n,Young,Old,Young,Old\n" + NUMBERS).splitlines()
    assert list(read(xlsx(merge, Data=[line.split(",") for line in lines]))) == JOINED


@pytest.mark.parametrize("first", ["499,Vielleicht,Dach", ",Ja,Dach", ",Ja,Aach"])
def test_an_unusual_first_answer_is_still_an_answer(first, read):
    assert len(read(f"Nr,Boot?,Wo?\n{first}\n{ANSWERS}")) == 13


def test_a_header_row_that_is_set_overrules_a_guess(read):
    text = "Nr,Boot?,Wo?\n,Svar,Svar\n" + ANSWERS
    assert "set the header row to 1" in read(text).attrs["doubts"][0]
    assert len(read(text, header_row=1)) == 13
    assert list(read("Nr,Q1,Q2\nNumber,A boat?,Where?\n" + ANSWERS, header_row=1))[1] == "Q1"
