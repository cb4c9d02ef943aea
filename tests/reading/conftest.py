import io
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pyarrow.parquet as pq
import pytest

from shapley_core.reading.table import read_table


@pytest.fixture(scope="session")
def inputs():
    return Path(__file__).parent / "inputs"


@pytest.fixture(scope="session")
def read():
    """Read text or bytes as if they were a file."""

    def read(content, **options):
        data = content.encode() if isinstance(content, str) else content
        return read_table(io.BytesIO(data), **options)

    return read


@pytest.fixture(scope="session")
def read_cells(read):
    """Read a file whose column "x" holds these cells, beside a column of row numbers."""

    def read_cells(cells, separator=",", **options):
        rows = [f'{number}{separator}"{cell}"' for number, cell in enumerate(cells)]
        return read("\n".join([f"n{separator}x", *rows]), encoding="utf-8", **options)

    return read_cells


@pytest.fixture(scope="session")
def xlsx():
    """The bytes of a workbook with these sheets, each a list of rows."""

    def xlsx(edit=lambda book: None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        edit(book)
        book.save(file := io.BytesIO())
        return file.getvalue()

    return xlsx


@pytest.fixture(scope="session")
def parquet():
    """The bytes of an Arrow table saved as Parquet."""

    def parquet(table, **options):
        pq.write_table(table, file := io.BytesIO(), **options)
        return file.getvalue()

    return parquet


@pytest.fixture(scope="session")
def zipped():
    def zipped(members):
        with ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return file.getvalue()

    return zipped
