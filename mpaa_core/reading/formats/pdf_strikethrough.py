"""Detects strikethrough, which a PDF stores only as a line drawn over the text."""

import ctypes
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import repeat

import pypdfium2 as pdfium
import pypdfium2.raw as raw

Point = tuple[float, float]
# For each integer y on the upright page, the integer x coordinates that a horizontal line covers.
Strokes = dict[int, set[int]]

_MAX_THICKNESS = 3  # points
_MAX_LENGTH = 1_000
_MAX_SCANNED_OBJECTS = 10_000  # on one page: more than twice the letters that it can hold


def find_horizontal_strokes(page: pdfium.PdfPage, rotate: Callable[[float, float], Point]) -> Strokes:
    """Return the page's thin horizontal paths and its strike-out annotations."""
    strokes: Strokes = defaultdict(set)
    for boxes, max_thickness in (
        (_iterate_path_boxes(page), _MAX_THICKNESS),
        (_iterate_strikeout_boxes(page), _MAX_LENGTH),
    ):
        for corners in boxes:
            (left, right), (top, bottom) = map(
                sorted, zip(*(rotate(*corner) for corner in corners), strict=True)
            )
            if bottom - top <= max_thickness and _MAX_THICKNESS < right - left < _MAX_LENGTH:
                strokes[round((top + bottom) / 2)].update(range(round(left), round(right)))
    return strokes


def find_struck_coordinates(strokes: Strokes, baseline: float, size: float) -> set[int]:
    """Return the x coordinates at which a stroke crosses the lower-case letters. An underline is lower."""
    heights = range(round(baseline - 0.5 * min(size, _MAX_LENGTH)), round(baseline - 0.1 * size))
    return set().union(*(strokes[height] for height in heights if height in strokes))


def _iterate_path_boxes(page: pdfium.PdfPage) -> Iterator[tuple[Point, Point]]:
    # Some files have one object per letter, so the raw API avoids the overhead of the Python wrappers.
    left, low, right, high = (ctypes.c_float() for _ in range(4))
    object_count = min(raw.FPDFPage_CountObjects(page.raw), _MAX_SCANNED_OBJECTS)
    objects = list(map(raw.FPDFPage_GetObject, repeat(page.raw), range(object_count)))
    for page_object, object_type in zip(objects, map(raw.FPDFPageObj_GetType, objects), strict=True):
        if object_type == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPageObj_GetBounds(
            page_object, left, low, right, high
        ):
            yield (left.value, low.value), (right.value, high.value)


def _iterate_strikeout_boxes(page: pdfium.PdfPage) -> Iterator[tuple[Point, Point]]:
    quad = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        annotation = raw.FPDFPage_GetAnnot(page.raw, index)
        if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_STRIKEOUT:
            for quad_index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                raw.FPDFAnnot_GetAttachmentPoints(annotation, quad_index, quad)
                # The order of the corners varies between PDF producers.
                xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
                yield (min(xs), min(ys)), (max(xs), max(ys))
        raw.FPDFPage_CloseAnnot(annotation)
