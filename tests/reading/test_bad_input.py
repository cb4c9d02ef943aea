import gzip
import io
from zipfile import ZipFile

import pyarrow as pa
import pytest

from shapley_core.errors import ShapleyError
from shapley_core.reading import read_table


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a picture"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "a picture"),
        (b"%PDF-1.7\n", "PDF"),
        (b"<!DOCTYPE html><p>Sign in</p>", "web page"),
        (b'[{"a": 1, "b": 2}]', "JSON"),
        (gzip.compress(b"a,b\n1,2\n", mtime=0), "compressed archive"),
        (b"SQLite format 3\0\x10\0\x01\x01", "not text"),
        (b"price\n1\n2\n", 'only one column, "price"'),
        (b"a,b\n", "no rows"),
        (b'a,b\n1,"x\n2,y\n', "line 2 is never closed"),
        (b"a,b\n1,x\n2,y,z\n3,x\n", "more on line 3"),
    ],
)
def test_what_is_not_a_table_is_refused_with_its_cause(content, message, tmp_path):
    (path := tmp_path / "table.csv").write_bytes(content)
    with pytest.raises(ShapleyError, match=message):
        read_table(path)


def test_a_zip_archive_is_not_taken_for_a_workbook(read):
    with ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("table.csv", "a,b\n1,2\n")
    with pytest.raises(ShapleyError, match="Unpack it"):
        read(file.getvalue())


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
