"""Exports from business systems, watches and statistics offices, and what only looks like them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from shapley_core.errors import ShapleyError

DAY = 86_400


def csv(rows, separator=","):
    return "".join(separator.join(f'"{cell}"' for cell in row) + "\n" for row in rows)


@pytest.fixture
def read_named(read):
    def read_named(name, cells, **options):
        return read(csv([["n", name], *enumerate(cells)], ";"), **options)

    return read_named


@pytest.mark.parametrize(
    "sizes",
    [
        {"955.0K": 955e3, "3.08M": 3.08e6, "1.1K": 1100, "12": 12},
        {"8,92M": 8.92e6, "1,06B": 1.06e9, "632,5K": 632_500},
        {"632k": 632e3, "87k": 87e3, "1.2m": 1.2e6},
        {"$5m": 5e6, "$12bn": 12e9, "-$1.5T": -1.5e12},
        {"1,5 Mio. €": 1.5e6, "2 Mrd. €": 2e9, "(3 Tsd. €)": -3e3},
        {"1.5 million": 1.5e6, "2 billion": 2e9, "250,000": 250e3},
        {"1.5B": 1.5e9, "7B": 7e9},
        {"100K+": 1e5, "5M+": 5e6},
        {"1,5 Md€": 1.5e9, "300 M€": 3e8},
        {f"{n}k": n * 1000 for n in range(40, 60)},
    ],
)
def test_sizes_with_a_suffix_are_numbers(sizes, read_named):
    table = read_named("x", [*sizes, "-"])
    assert table["x"].dropna().tolist() == list(sizes.values())
    assert "thousands, millions" in table.attrs["notes"][0]


@pytest.mark.parametrize(
    "cells",
    [
        [f"{n}B" for n in range(1, 30)],
        [f"{n}{letter}" for n in range(1, 9) for letter in ("", "A", "B", "K", "M")],
        [f"{n}{'B' * (n % 2)}" for n in range(1, 30)],
        [f"{n}{sex}" for n in range(20, 40) for sex in "MF"],
        [f"{n}00K" for n in range(27, 60)],
        ["5K", "10K", "5K"],
        ["100m", "200m", "1500m", "5k", "10k"],
        ["3M", "IBM", "GE"],
    ],
)
def test_flats_temperatures_and_races_are_no_sizes(cells, read_named):
    assert read_named("x", cells)["x"].tolist() == cells


@pytest.mark.parametrize(
    ("name", "cells"),
    [("seat", [f"{n}{letter}" for n in range(9, 30) for letter in "BK"]), ("Height", ["1.82M"])],
)
def test_a_name_can_show_that_a_letter_is_no_size(name, cells, read_named):
    assert read_named(name, cells)[name].tolist() == cells


@pytest.mark.parametrize("unit", ["m", " m", " t", " K"])
def test_a_column_of_measures_keeps_its_numbers(unit, read_named):
    numbers = [1.5 + n for n in range(15)]
    assert read_named("x", [f"{n}{unit}" for n in numbers])["x"].tolist() == numbers


def test_a_second_file_keeps_the_sizes_of_the_first(read_named):
    assert read_named("x", ["2B"], like=read_named("x", ["1.5M", "3K"]))["x"][0] == 2e9


@pytest.mark.parametrize(
    ("name", "seconds"),
    [
        ("x", {"02:26.18": 146.18, "1:22.417": 82.417, "+0:01.5": 1.5}),
        ("x", {"1:02,33": 62.33, "58.91": 58.91}),
        ("x", {"5:10 /km": 310, "4:58 min/km": 298}),
        ("x", {"1m44.4s": 104.4, "2m 3s": 123}),
        ("pace_per_km", {"5:10": 310, "13:51": 831}),
        ("AvgPace", {'5\'10""': 310}),
        ("time (mm:ss)", {"19:10": 1150, "75:01": 4501}),
        ("finish time", {"59:30": 3570, "1:02:15": 3735}),
        ("sleep hours", {"7:31": 27_060, "37:30": 135_000}),
        ("start", {f"5:{n}": 18_000 + 60 * n for n in range(10, 30)}),
    ],
)
def test_the_cells_or_the_name_show_how_a_time_is_meant(name, seconds, read_named):
    table = read_named(name, seconds)
    assert (table[name] * DAY).tolist() == pytest.approx(list(seconds.values()))
    assert table.attrs["doubts"] == []


def test_a_time_that_nothing_explains_is_a_doubt_that_a_type_settles(read_named):
    cells = [f"5:{n}" for n in range(10, 30)]
    assert "set its type to hours:min" in read_named("x", cells).attrs["doubts"][0]
    for kind, seconds in {"min:sec": 310, "hours:min": 18_600, "time of day": 18_600}.items():
        table = read_named("x", cells, types={"x": kind})
        assert table["x"][0] * DAY == pytest.approx(seconds)
        assert table.attrs["doubts"] == []
        assert read_named("x", ["5:10"], like=table)["x"][0] == table["x"][0]
    with pytest.raises(ShapleyError, match="cannot be read as times"):
        read_named("x", ["fast", "slow"], types={"x": "min:sec"})


@pytest.mark.parametrize(
    ("name", "first", "seconds"), [("sleep_duration", "7", 25_800), ("time", "17", 61_800)]
)
def test_a_likely_reading_of_a_time_is_still_a_doubt(name, first, seconds, read_named):
    table = read_named(name, [f"{first}:{n}" for n in range(10, 30)])
    assert table[name][0] * DAY == pytest.approx(seconds)
    assert "set its type to min:sec" in table.attrs["doubts"][0]


def test_no_name_makes_metres_minutes(read_named):
    assert read_named("track", ["400m", "200m"])["track"].tolist() == ["400m", "200m"]


@pytest.mark.parametrize("cells", [["2:10", "3:12"], [f"5'{n}" for n in range(10, 30)]])
def test_scores_and_heights_are_no_times(cells, read_named):
    assert read_named("x", cells)["x"].tolist() == cells


def regions(years=6):
    random = np.random.default_rng(0)
    keys = [["Ash", "Elm", "Oak", "Yew"], range(2010, 2010 + years), ["f", "m"]]
    table = pd.MultiIndex.from_product(keys, names=["region", "year", "sex"]).to_frame(index=False)
    return table.assign(
        rate=random.integers(1, 5, len(table)), people=random.integers(200, 9000, len(table))
    )


def summed(table, column, label):
    keys = [name for name in ("region", "year", "sex") if name != column]
    sums = table.groupby(keys, as_index=False).agg({"rate": "median", "people": "sum"})
    return sums.assign(**{column: label})[list(table)]


def with_nation(table, label="Arborland"):
    return pd.concat([summed(table, "region", label), table])


TOTALS = {
    "first": with_nation,
    "called a total": lambda table: with_nation(table, "Total"),
    "with no name": lambda table: with_nation(table, ""),
    "in each year": lambda table: with_nation(table).sort_values(["year", "sex"]),
    "in two ways": lambda table: with_nation(pd.concat([table, summed(table, "sex", "both")])),
    "not in every year": lambda table: with_nation(table).iloc[2:],
    "above a grand total": lambda table: pd.concat(
        [
            both := with_nation(table),
            pd.DataFrame({"region": ["Total"], "people": both["people"].sum()}),
        ]
    ),
    "rounded": lambda table: pd.concat(
        [table, summed(table, "region", "All").round({"people": -1})]
    ),
}


@pytest.mark.parametrize("kind", TOTALS)
def test_a_level_that_sums_up_the_others_is_skipped(kind, read):
    table = read(TOTALS[kind](regions()).to_csv(index=False))
    in_order = table.sort_values(["region", "year", "sex"], ignore_index=True)
    pd.testing.assert_frame_equal(in_order, regions(), check_dtype=False)
    assert "with totals of other rows" in table.attrs["notes"][0]
    assert table.attrs["doubts"] == []


def test_a_total_is_found_under_a_code_and_among_gains_and_losses(read):
    table = regions().assign(people=lambda rows: rows["people"] - 4600)
    coded = with_nation(table).assign(region=lambda rows: rows["region"].factorize()[0])
    found = read(coded[["year", "region", "sex", "people"]].to_csv(index=False))
    assert found["people"].tolist() == table["people"].tolist()


def test_a_total_above_subtotals_is_skipped_and_they_are_a_doubt(read):
    table = regions()
    halves = [summed(half, "region", f"Part {n}") for n, half in table.groupby(table.index < 24)]
    found = read(pd.concat([with_nation(table), *halves]).to_csv(index=False))
    assert set(found["region"]) == {"Ash", "Elm", "Oak", "Yew", "Part False", "Part True"}
    assert '"region" seems to hold subtotals' in found.attrs["doubts"][0]


def test_a_total_with_parts_that_are_not_listed_is_kept_with_a_doubt(read):
    nation = summed(regions(), "region", "Arborland")
    text = pd.concat([regions(), nation.assign(people=nation["people"] * 1.03)]).to_csv(index=False)
    assert len(table := read(text)) == len(regions()) + len(nation)
    assert '"Arborland" in "region" is always close to the sum' in table.attrs["doubts"][0]
    assert read(text, types={"region": "category"}).attrs["doubts"] == []


def test_one_row_for_a_nation_is_skipped_in_any_format(read, parquet):
    rows = [["Wales", 3107], ["Britain", 65077], ["England", 56490], ["Scotland", 5480]]
    frame = pd.DataFrame(rows, columns=["area", "people"])
    for table in (read(frame.to_csv(index=False)), read(parquet(pa.table(frame)))):
        assert table["area"].tolist() == ["Wales", "England", "Scotland"]
        assert '"Britain"; set the type of "area"' in table.attrs["doubts"][0]
    assert len(read(frame.to_csv(index=False), types={"area": "category"})) == 4


@pytest.mark.parametrize(
    "rows",
    [
        [["a", 100], ["b", 200], ["c", 300]],
        [["a", 999_999], ["b", 12], ["c", 31], ["d", 1_000_000]],
        [["a", 4000], ["b", 2600], ["c", 1500], ["d", 8300]],
        [[arm, 500 if arm == "a" else 250] for arm in "abc" * 9],
    ],
)
def test_a_level_that_is_only_large_stays(rows, read):
    assert read(csv([["arm", "size"], *rows])).to_numpy().tolist() == rows


MONTHS = [[f"2019-{month:02}", 90.5 + month, 200 + month] for month in range(1, 13)]
YEARS = [[2000 + n, *row[1:]] for n, row in enumerate(MONTHS)]
TOWNS = [[f"Town {'abcdefghijkl'[n]}", *row[1:]] for n, row in enumerate(MONTHS)]
METADATA = [
    [["Series key", "004410027", "004410093"], ["Revised on", *["03/02/2025 09:00"] * 2]],
    [["idBank", 10544121, 10544122], ["Dernière mise à jour", *["15/01/2025"] * 2]],
    [["Unit:", "Index", "Tonnes"], ["Multiplier:", 1, 1000], ["Series ID", "A2325846C", "A23C"]],
    [["Code", 4410027, 4410093], ["Frequency", "Month", "Month"], ["No. Obs", 12000, 12000]],
]


@pytest.mark.parametrize("body", [MONTHS, YEARS, TOWNS], ids=["months", "years", "towns"])
@pytest.mark.parametrize("metadata", METADATA, ids=range(len(METADATA)))
def test_rows_of_metadata_under_the_header_are_skipped(metadata, body, read):
    header = ["Series", "Bread", "Flour"]
    table = read(csv([header, *metadata, *body], ";"))
    pd.testing.assert_frame_equal(table, read(csv([header, *body], ";")))
    assert metadata[0][0] in " ".join(table.attrs["notes"])


@pytest.mark.parametrize("body", [MONTHS, TOWNS])
def test_a_lone_word_under_the_metadata_names_the_first_column(body, read):
    table = read(csv([["Price", "Bread", "Flour"], *METADATA[0], ["Key", "", ""], *body]))
    assert (list(table), len(table)) == (["Key", "Bread", "Flour"], 12)


@pytest.mark.parametrize(
    ("rows", "body"),
    [
        ([["", 2034001, 2034002]], MONTHS),
        ([["Weight", 71.2, 160.5]], MONTHS),
        ([["Sensor", 4410027, 4410093]], [[f"2020-W{n + 10}", 90.5, 200 + n] for n in range(12)]),
        ([*METADATA[0], ["Important notes", "", ""]], YEARS),
    ],
)
def test_metadata_need_no_known_label_above_dates(rows, body, read):
    table = read(csv([["When", "Bread", "Flour"], *rows, *body]))
    assert (list(table), len(table)) == (["When", "Bread", "Flour"], 12)


def test_a_row_of_units_does_not_replace_a_header_with_an_empty_corner(read):
    table = read(csv([["", "Bread", "Flour"], *METADATA[2], *METADATA[0], *MONTHS]))
    assert (list(table)[1:], len(table)) == (["Bread", "Flour"], 12)


def test_an_empty_line_among_metadata_starts_no_new_header(read):
    rows = [["Series", "Bread", "Flour"], METADATA[0][0], [], METADATA[0][1], *MONTHS]
    assert list(read(csv(rows))) == rows[0]


@pytest.mark.parametrize(
    "rows",
    [
        [["Under 1", 9000, 9000], *([age, 5 + age, 7] for age in range(1, 13))],
        [["unknown", 95.5, 203], *MONTHS],
        [["", 95.5, 203], *MONTHS],
        [["China", 1e6, 2e6], *TOWNS],
        [["Source", 95.5, 203], *TOWNS],
        [["Unit 1", 1e6, 2e6], *TOWNS],
    ],
)
def test_an_odd_first_row_of_data_stays(rows, read):
    assert len(read(csv([["key", "a", "b"], *rows]))) == len(rows)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("row", [0, 7])
@pytest.mark.parametrize("piece", ["1.5 2.5, ", "a line; of text,\n", '{"a": 1}, '])
def test_a_cell_can_be_of_any_length(piece, row, separator, read):
    frame = pd.DataFrame({"n": range(9), "outline": "x y", "area": 2.5})
    frame.loc[row, "outline"] = piece * 40_000 + "end"
    pd.testing.assert_frame_equal(read(frame.to_csv(sep=separator, index=False)), frame)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
@pytest.mark.parametrize("words", [["Décédé", "Guéri"], ["été", "créé"], ["Não", "ação"]])
def test_text_with_many_accents_is_read(words, encoding, read):
    table = read(csv([["n", "état"], *enumerate(words * 30)]).encode(encoding))
    assert table["état"].tolist() == words * 30
    assert (words[1] in "".join(table.attrs["notes"])) == (encoding == "cp1252")
    assert table.attrs["doubts"] == []


def test_unicode_that_also_fits_windows_1252_is_unicode(read):
    assert read("a,b\n→,0\n→e→→a,1\n")["a"].tolist() == ["→", "→e→→a"]


def test_polish_read_as_western_shows_what_became_of_it(read):
    data = csv([["n", "town"], *enumerate(["Radom"] * 50_000 + ["Łódź"])]).encode("cp1250")
    assert '"£ódŸ"; if that looks wrong, set the encoding' in read(data).attrs["doubts"][0]
    assert read(data, encoding="cp1250")["town"].iloc[-1] == "Łódź"


def test_the_last_year_settles_the_century(read_cells):
    table = read_cells(["30.01.25", "30.01.07"], last_year=1999)
    assert table["x"].dt.year.tolist() == [1925, 1907]
    assert table.attrs["doubts"] == []
    assert read_cells(["30.01.11"], like=table)["x"][0].year == 1911
    with pytest.raises(ShapleyError, match="four digits"):
        read_cells(["30.01.25"], last_year=30)


def test_one_note_covers_a_marker_in_all_columns(read):
    table = read(csv([[f"x{n}" for n in range(14)], [1] * 14, ["NA"] * 14]))
    [note] = table.attrs["notes"]
    assert note.startswith('Read "NA" as missing in "x0", "x1"')
    assert note.endswith("9 more (14 cells).")
