"""Optical character recognition (OCR) of scanned PDF pages, which needs the `ocr` extra."""

from collections.abc import Callable

# Called with the number of completed pages and the total number of pages to recognize.
ProgressCallback = Callable[[int, int], None]
