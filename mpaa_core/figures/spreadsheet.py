"""Escapes text for CSV cells."""

import re

# Positions where a cell could start with a formula prefix. Some spreadsheets split at quoted semicolons.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[ "]*[=+\-@＝＋－＠])""")


def escape_csv_cell(text: str) -> str:
    """Insert an apostrophe wherever a spreadsheet could evaluate part of `text` as a formula."""
    return _FORMULA_START.sub("'", text)
