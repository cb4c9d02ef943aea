"""Separators, quoting, and the rows around the data."""

import pytest

ROWS = [["Oak", 10, 1.5], ["Elm", 20, 2.5], ["Ash", 40, 4.5], ["Yew", 70, 8.5]]
HEADER = "tree,age,height\n"
BODY = "Oak,10,1.5\nElm,20,2.5\nAsh,40,4.5\nYew,70,8.5\n"
PLAIN = HEADER + BODY
FORMS = {
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "aligned with spaces": PLAIN.replace(",", "   "),
    "windows line ends": PLAIN.replace("\n", "\r\n") + "\x1a",
    "old mac line ends": PLAIN.replace("\n", "\r"),
    "blank line after each": PLAIN.replace("\n", "\n\n"),
    "trailing separators": HEADER + BODY.replace("\n", ",\n"),
    "empty first column": "".join(f",{line}\n" for line in PLAIN.splitlines()),
    "single quotes": "".join("'" + line.replace(",", "',", 1) + "\n" for line in PLAIN.split()),
    "cells padded with NUL": PLAIN.replace("Oak", "Oak\0\0"),
    "title": "Trees, by age\n\n" + PLAIN,
    "comments": "# from the survey\n" + PLAIN.replace("Ash", "# checked\nAsh"),
    "units": HEADER + ",years,m\n" + BODY,
    "units in brackets": HEADER + ",[a],[m]\n" + BODY,
    "units that are all dashes": HEADER + ",-,-\n" + BODY,
    "header repeated": PLAIN.replace("Ash", HEADER + "Ash"),
    "database shell": HEADER + "----,---,------\n" + BODY + "\n(4 rows affected)\n",
    "markdown table": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in [HEADER[:-1], "---,--:,:-:", *BODY.split()]
    ),
    "markdown fence": f"```csv\n{PLAIN}```\n",
    "footnotes under a rule": PLAIN + "______\nProvisional\n© The forestry office\n",
    "export stamp": PLAIN + "Exported on 1 May 2025\n",
    "total last": PLAIN + "Total,140,17\n",
    "total first": HEADER + "Total,140,17\n" + BODY,
    "subtotals": PLAIN.replace("Ash", "Subtotal,30,4\nAsh") + "Subtotal,110,13\nTotal,140,17\n",
    "average": PLAIN + "Average,35,4.25\n",
}


def rows(table):
    return table.to_numpy().tolist()


@pytest.mark.parametrize("form", FORMS)
def test_what_surrounds_the_data_does_not_change_it(form, read):
    table = read(FORMS[form])
    assert list(table) == ["tree", "age", "height"]
    assert rows(table) == ROWS
    assert table.attrs["doubts"] == []


@pytest.mark.parametrize(
    ("written", "cell"),
    [
        ('"Oak, red"', "Oak, red"),
        ('"Oak\nred"', "Oak\nred"),
        ('"Oak ""red"""', 'Oak "red"'),
        ('"Oak \\"red\\""', 'Oak "red"'),
        ('Oak 5"', 'Oak 5"'),
    ],
)
def test_quoted_cells_keep_their_text(written, cell, read):
    assert rows(read(PLAIN.replace("Oak", written))) == [[cell, 10, 1.5], *ROWS[1:]]


def test_rows_swallowed_by_stray_quotes_raise_a_doubt(read):
    table = read(PLAIN.replace("Elm", '"Elm').replace("Ash", 'Ash"'))
    assert "Lines 3–4 are one row" in table.attrs["doubts"][0]


def test_a_short_row_is_kept_and_named(read):
    table = read(PLAIN.replace("20,2.5", "20"))
    assert table["height"].isna().tolist() == [False, True, False, False]
    assert "line 3" in table.attrs["doubts"][0]


def test_blank_and_repeated_names_never_clash_with_typed_ones(read):
    table = read("a,a,a (2),,column 4\n1,2,3,4,5\n6,7,8,9,10\n")
    assert list(table) == ["a", "a (3)", "a (2)", "column 4 (2)", "column 4"]


def test_years_are_names_above_values_that_are_not_years(read):
    assert list(read("country,2023,2024\nPeru,1.5,2.5\nChad,3.5,4.5\n"))[1:] == ["2023", "2024"]


def test_row_names_written_by_r_get_a_column(read):
    table = read("age,height\n" + BODY)
    assert list(table) == ["column 1", "age", "height"]
    assert rows(table) == ROWS


def test_a_firm_named_total_is_kept_with_a_doubt(read):
    table = read("firm,sales,staff\nShell,380,90\nEni,130,32\nBP,240,67\nTotal,260,101\n")
    assert rows(table)[-1] == ["Total", 260, 101]
    assert "Kept line 5" in table.attrs["doubts"][0]


def test_a_name_that_holds_the_word_total_raises_no_doubt(read):
    table = read("film,gross\nTotal Recall,261\nUp,735\nJaws,476\n")
    assert len(table) == 3
    assert table.attrs["doubts"] == []


def test_subtotals_labelled_in_a_later_column_are_skipped(read):
    table = read("town,sex,people\nA,m,10\nA,f,12\nA,Total,22\nB,m,5\nB,f,6\nB,Total,11\n")
    assert table["people"].tolist() == [10, 12, 5, 6]
    assert "lines 4, 7" in table.attrs["notes"][0]


def test_an_unlabelled_total_is_skipped_with_a_doubt(read):
    table = read(PLAIN + ",140,17\n")
    assert rows(table) == ROWS
    assert "line 6" in table.attrs["doubts"][0]


def test_a_last_row_that_starts_like_an_export_stamp_is_data(read):
    assert len(read("item,kind,value\nRent,a,1\nPay,b,2\nExported goods,a,\n")) == 3


def test_a_bank_statement_reads_from_below_its_summary(read):
    table = read(
        '"Konto:";"Giro";\n\n"Saldo:";"1.234,56 EUR";\n\n"Tag";"Text";"Betrag";"BLZ";\n'
        '"02.01.2025";"Miete";"-1.200,00";"01020030";\n'
        '"15.01.2025";"Lohn; Januar";"2.500,10";"37040044";\n'.encode("cp1252")
    )
    assert rows(table.astype({"Tag": str})) == [
        ["2025-01-02", "Miete", -1200, "01020030"],
        ["2025-01-15", "Lohn; Januar", 2500.1, "37040044"],
    ]


def test_notes_are_bounded_however_many_columns_need_one(read):
    names = ",".join(f"x{number}" for number in range(150))
    table = read("\n".join([names, "1," * 149 + "1", "$2," * 149 + "$2"]))
    assert table.attrs["notes"][100:] == ["50 more notes are not listed."]


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "Elm,20,2.5\n\n" + HEADER + BODY * 3,
        "all,mean age,mean height\nTrees,35,4.25\n\n" + HEADER + BODY * 3,
        ("Park\nIn spring\n" + HEADER + ",(years),(m)\n" + BODY + "\n") * 3,
        HEADER + BODY * 3 + "\n1,Counted in May.\n2,From the ground.\n",
        HEADER + BODY * 3 + "(1),Counted in May.,\n",
    ],
    ids=["look-up", "summary", "titled blocks", "footnotes", "footnote without a gap"],
)
def test_blocks_around_the_table_are_skipped(content, read):
    table = read(content)
    assert [list(table), *table.to_numpy().tolist()] == [["tree", "age", "height"], *ROWS * 3]


def test_a_small_first_block_of_other_rows_is_data(read):
    assert len(read(HEADER + "Fir,5,0.5\n\n" + HEADER + BODY * 3)) == 13


def test_a_row_with_a_stray_word_after_an_empty_line_is_no_header(read):
    assert read("tree,age\nOak,10\n\nElm,old\n" + "Oak,10\nElm,20\n" * 6).shape == (14, 2)
