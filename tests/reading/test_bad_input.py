import gzip
import io
import operator

import pyarrow as pa
import pytest

from shapley_core.errors import ShapleyError
from shapley_core.reading.formats.archives import is_run_file
from shapley_core.reading.table import read_table


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a picture"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "a picture"),
        (b"%PDF-1.7\n", "PDF"),
        (b"<!DOCTYPE html><p>Sign in</p>", "web page"),
        (b'{"name": "x", "tags": ["a"]}', "JSON without a list of records"),
        (b'[{"a": 1, "b": 2},\n{"a": 1', "cut short on line 2"),
        (b"@relation r\n@attribute a {x}\n@attribute b real\n@data\ny,1\n", "Line 5"),
        (b"RIFF\xf0\xe1\0\0WEBPVP8 \x90\x8d\x81", "a picture"),
        (b"BM\xf6\x81\0\0\0\0\0\x006\0\0\0", "a picture"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "a picture"),
        (b'<?xml version="1.0"?>\n<svg xmlns="x"/>', "a picture"),
        (b"ID3\x04\0\0\0\0\x81", "a sound recording"),
        (b"7z\xbc\xaf\x27\x1c\0\x04", r"\.7z archive"),
        (b"SQLite format 3\0\x10\0\x01\x01", "an SQLite database"),
        (bytes(range(128)) * 3, "not text, or a table of another"),
        (bytes(range(7, 256)) * 3 + b"\x81", "not text in the encoding"),
        (gzip.compress(b"X\n\0\0\0\x03\0\x04", mtime=0), "a data file of R"),
        (gzip.compress(gzip.compress(b"a,b\n1,2\n", mtime=0), mtime=0), "within an archive"),
        (gzip.compress(b"a,b\n1,2\n", mtime=0)[:-9], "compressed file is damaged"),
        (b"Dear Ann,\nthe table follows next week\nwith best wishes\n", "only one column"),
        (b"price\n1\n2\n", 'only one column, "price"'),
        (b"road\nRoute 1\nRoute 66\n", 'only one column, "road"'),
        (b"a,b\n", "no rows"),
        (b'a,b\n1,"x\n2,y\n', "line 2 is never closed"),
        (b"a,b\n1,x\n2,y,z\n3,x\n", "more on line 3"),
    ],
)
def test_what_is_not_a_table_is_refused_with_its_cause(content, message, tmp_path):
    (path := tmp_path / "table.csv").write_bytes(content)
    with pytest.raises(ShapleyError, match=message):
        read_table(path)


@pytest.mark.parametrize(
    ("member", "message"),
    [("run.json", "a saved run"), ("word/document.xml", "a Word document"), ("a.pdf", "a PDF")],
)
def test_a_zip_file_without_a_table_is_refused_as_what_it_is(member, message, read, zipped):
    data = zipped({member: "%PDF-1.7"})
    with pytest.raises(ShapleyError, match=message):
        read(data)
    assert is_run_file(data) == (member == "run.json")


def test_files_cut_short_are_called_damaged(read, xlsx, parquet):
    for whole in (xlsx(Data=[["a", "b"], [1, 2]]), parquet(pa.table({"a": [1], "b": [2]}))):
        with pytest.raises(ShapleyError, match="damaged"):
            read(whole[: len(whole) // 2])


@pytest.mark.parametrize("name", ["absent.csv", "."])
def test_a_path_that_is_no_file_is_refused(name, tmp_path):
    with pytest.raises(ShapleyError, match="Cannot read"):
        read_table(tmp_path / name)


def test_a_file_open_as_text_asks_for_binary_mode():
    with pytest.raises(ShapleyError, match='"rb"'):
        read_table(io.StringIO("a,b\n1,2\n"))


def test_a_message_is_one_line_whatever_the_cells_hold(read):
    with pytest.raises(ShapleyError, match="cannot be read as numbers") as refusal:
        read('a,b\n1,"x\x1b\ny"\n', types={"b": "number"})
    assert str(refusal.value).isprintable()


def test_a_run_file_that_is_cut_short_is_called_so(read, zipped):
    with pytest.raises(ShapleyError, match="saved run that is cut short"):
        read(zipped({"run.json": "{}", "table.parquet": "x"})[:-30])


def test_too_many_json_lines_are_refused_before_the_rest_is_parsed(read, monkeypatch):
    monkeypatch.setattr("shapley_core.reading.table.within_memory_limit", operator.call)
    monkeypatch.setattr("shapley_core.limits.MAX_ROWS", 3)
    with pytest.raises(ShapleyError, match="limit of 3"):
        read('{"a": 1, "b": 2}\n' * 5 + "{broken")
