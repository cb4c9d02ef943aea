"""Files past the real limits, each read in a process of its own to see its peak memory."""

import gzip
import io
import json
import multiprocessing
import operator
import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pyarrow as pa
import pytest

from shapley_core import limits
from shapley_core.errors import ShapleyError
from shapley_core.reading.formats.parquet import read_parquet
from shapley_core.reading.memory import within_memory_limit

pytestmark = pytest.mark.slow

LITTLE_MEMORY_MB = 100
PROBE = """
import json, re, sys
from shapley_core import limits
from shapley_core import read_table
from shapley_core.errors import ShapleyError

def peak_mb():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024

before = peak_mb()
limits.MAX_READING_BYTES = (before + 150) * limits.MEGABYTE  # for what another process reads
try:
    read_table(sys.argv[1])
except ShapleyError as error:
    print(json.dumps([str(error), peak_mb() - before]))
"""


@pytest.fixture
def refusal(tmp_path):
    """The message for some bytes or a file, once it is known to have cost little memory."""
    if sys.platform != "linux":
        pytest.skip("peak memory is read from /proc")

    def refusal(content):
        path = content
        if isinstance(content, bytes):
            (path := tmp_path / "table").write_bytes(content)
        command, root = [sys.executable, "-c", PROBE, path], Path(__file__).parents[2]
        message, megabytes = json.loads(subprocess.check_output(command, cwd=root))
        assert megabytes < LITTLE_MEMORY_MB
        return message

    return refusal


def test_a_file_past_the_size_limit_is_not_loaded(refusal, tmp_path):
    with (path := tmp_path / "large.csv").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    assert "limit of 200 MB" in refusal(path)


def test_text_with_too_many_rows_is_refused(refusal):
    assert "limit of 1,000,000" in refusal(b"a,b,c,d\n" + b"1,2,3,4\n" * 2 * limits.MAX_ROWS)


@pytest.mark.parametrize(("title", "cell"), [(b"", b"ab,"), (b"A title\n", b'"ab",')])
def test_one_endless_line_is_refused(title, cell, refusal):
    assert "limit of 2,000" in refusal(title + cell * 3_000_000)


def test_a_workbook_that_unpacks_too_large_is_not_unpacked(refusal, xlsx):
    with ZipFile(file := io.BytesIO(xlsx(Data=[["a", "b"], [1, 2]])), "a", ZIP_DEFLATED) as book:
        book.writestr("xl/media/padding", b"0")
        book.getinfo("xl/media/padding").file_size = limits.MAX_UNPACKED_BYTES
    assert "limit of 2,048 MB" in refusal(file.getvalue())


def test_a_far_away_cell_does_not_make_a_sheet_fill_memory(refusal, xlsx):
    book = xlsx(lambda book: book["Data"].cell(900_000, 1_500, "x"), Data=[["a", "b"], [1, 2]])
    assert "mostly empty" in refusal(book)


def shared_text_workbook(rows, zipped, xlsx):
    """Every cell holds one text of 32,000 characters, which the file stores once."""
    book = ZipFile(io.BytesIO(xlsx(Data=[["a", "b"]])))
    members = {name: book.read(name) for name in book.namelist()}
    row = "<row>" + '<c t="s"><v>0</v></c>' * 2 + "</row>"
    members["xl/worksheets/sheet1.xml"] = (
        f"<worksheet><sheetData>{row * rows}</sheetData></worksheet>"
    )
    members["xl/sharedStrings.xml"] = f"<sst><si><t>{'x' * 32_000}</t></si></sst>"
    return zipped(members)


def test_reading_is_stopped_at_the_memory_limit_and_the_next_file_is_read(
    read, zipped, xlsx, monkeypatch
):
    monkeypatch.setattr(limits, "MAX_READING_BYTES", 450 * limits.MEGABYTE)
    with pytest.raises(ShapleyError, match="limit of 450 MB"):
        read(shared_text_workbook(20_000, zipped, xlsx))
    assert read(shared_text_workbook(3, zipped, xlsx)).shape == (2, 2)


def test_a_parser_that_crashes_takes_only_its_own_process_down():
    with pytest.raises(ShapleyError, match="damaged"):
        within_memory_limit(eval, b"__import__('os')._exit(1)")
    first, second = (within_memory_limit(eval, b"__import__('os').getpid()") for _ in range(2))
    assert first == second != os.getpid()


def test_a_worker_of_the_callers_own_pool_can_read_within_the_limit():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(within_memory_limit, (len, b"abc")) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a," * 1999 + "a\n" + "1\n" * 60_000, "far fewer cells"),
        ("@relation r\n" + "@attribute a real\n" * 2000 + "@data\n" + "{}\n" * 99_000, "2,048 MB"),
    ],
    ids=["short rows", "sparse rows"],
)
def test_a_small_file_that_stands_for_a_huge_table_is_refused(content, message, read):
    with pytest.raises(ShapleyError, match=message):
        read(content)


def test_a_compressed_file_is_not_unpacked_past_the_size_limit(read):
    with pytest.raises(ShapleyError, match="limit of 200 MB"):
        read(gzip.compress(b"1,2\n" * limits.MEGABYTE) * 1_000)


def test_a_saved_table_that_repeats_a_long_text_opens_in_little_memory(parquet):
    rows = np.arange(100_000, dtype=np.int32) % 2
    texts = pa.DictionaryArray.from_arrays(rows, ["y" * 50_000, "x"])
    frame = read_parquet(parquet(pa.table({"a": rows, "b": texts}), store_schema=False))
    assert frame.memory_usage(deep=True).sum() < 2 * limits.MEGABYTE
    assert frame["b"][:2].tolist() == ["y" * 50_000, "x"]
    assert frame["b"].cat.categories[0] == "x"  # sorted, as the codes in training are


def test_parquet_with_too_many_rows_is_refused(refusal, parquet):
    zeros = np.zeros(limits.MAX_ROWS + 1)
    assert "limit of 1,000,000" in refusal(parquet(pa.table(dict.fromkeys("abcdefghij", zeros))))


def test_parquet_that_repeats_a_long_text_is_not_unpacked(refusal, parquet):
    rows = np.zeros(100_000, np.int32)
    table = pa.table({"a": rows, "b": pa.DictionaryArray.from_arrays(rows, ["x" * 50_000])})
    assert "limit of 2,048 MB" in refusal(parquet(table, store_schema=False))


@pytest.mark.parametrize("form", ["text", "workbook", "parquet"])
@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS"])
def test_a_table_at_a_limit_is_read_and_one_past_it_is_not(
    limit, form, read, xlsx, parquet, monkeypatch
):
    data = {
        "text": b"a,b,c\n" + b"1,2,3\n" * 3,
        "workbook": xlsx(Data=[["a", "b", "c"]] + [[1, 2, 3]] * 3),
        "parquet": parquet(pa.table(dict.fromkeys("abc", (1, 2, 3)))),
    }[form]
    monkeypatch.setattr("shapley_core.reading.table.within_memory_limit", operator.call)
    monkeypatch.setattr(limits, limit, 3)
    assert read(data).shape == (3, 3)
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(ShapleyError, match="limit of 2"):
        read(data)
