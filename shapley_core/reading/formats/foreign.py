"""Files that hold no table that can be read are refused as what they are."""

import re

import filetype

from shapley_core.errors import ShapleyError

HEAD_BYTES = 8_192
CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x19]")
SAVE_AS_CSV = "Save the table as CSV."

SIGNATURES = {  # those that filetype lacks
    "a picture": rb"(<\?xml[^>]*>\s*)?(<!DOCTYPE )?<?svg[ >]|P[1-6]\n(#.*\n)*\d+ \d+\n",
    "a web page or XML": rb"(?i)<(!doctype|\?xml|html|table[ >]|head>|!--)",
    "a data file of R": rb"RD[ABX][23]\n|X\n\0\0\0",
    "an HDF5 or NetCDF file": rb"\x89HDF|CDF[\x01\x02\x05]",
    "a MATLAB file": rb"MATLAB \d\.\d MAT",
    "a NumPy array": rb"\x93NUMPY",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "an Arrow or Feather file": rb"ARROW1\0|FEA1[\0-\x08]",
    "an Access database": rb"\0\x01\0\0Standard (Jet|ACE)",
}
MEDIA = {"image": "a picture", "video": "a video", "audio": "a sound recording", "font": "a font"}
NAMES = {"pdf": "a PDF document", "rtf": "a text document", "sqlite": "an SQLite database"}
ARCHIVES = ("tar", "rar", "7z", "zst", "lz4", "lz", "Z", "cab")


def refusal(description: str, mend: str = SAVE_AS_CSV) -> ShapleyError:
    return ShapleyError(f"The file is {description}, not a table that can be read. {mend}")


def refuse_if_known(data: bytes) -> None:
    head = data[:HEAD_BYTES].removeprefix(b"\xef\xbb\xbf").lstrip()
    for description, signature in SIGNATURES.items():
        if re.match(signature, head):
            raise refusal(description)
    # Some signatures are just letters: a bitmap starts with BM, but so does a column named BMI.
    if (CONTROL_BYTES.search(head) or head.startswith((b"%", b"{"))) and (
        kind := filetype.guess(head)
    ):
        if kind.extension in ARCHIVES:
            raise refusal(f"a .{kind.extension} archive", "Unpack it first.")
        named = NAMES.get(kind.extension, f"a .{kind.extension} file")
        raise refusal(MEDIA.get(kind.mime.split("/")[0], named))
