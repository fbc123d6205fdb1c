"""Renders PDF pages and recognizes their text with RapidOCR, one page per core."""

import os
import unicodedata
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from importlib.resources import files
from statistics import median

import numpy as np
import pypdfium2 as pdfium
from rapidocr import RapidOCR
from rapidocr.ch_ppocr_rec import TextRecOutput

from mpaa_core.reading.formats.pdf_text import Page, Run
from mpaa_core.reading.scans.segmentation import segment_page

_PIXELS_PER_POINT = 200 / 72
_LETTER_WIDTH = 612  # points
_MAX_IMAGE_SIDE = 3_600  # pixels
_MAX_THREAD_COUNT = 4
_MIN_CONFIDENCE = 0.5
_STANDARD_FONT_SIZE = 12.0
_PITCH_PER_POINT = 0.6  # the width of a Courier character at size 1


def recognize_pages(document: pdfium.PdfDocument, indices: Sequence[int]) -> Generator[Page, None, None]:
    """Yield the pages at `indices`, in order. Closing the generator cancels the remaining pages."""
    engine = _load_engine()
    thread_count = min(_MAX_THREAD_COUNT, os.cpu_count() or 1)
    pending: deque[Future[Page]] = deque()
    executor = ThreadPoolExecutor(thread_count)
    try:
        for index in indices:
            # PDFium is not thread-safe, so pages are rendered in this thread.
            pending.append(executor.submit(_recognize_image, engine, _render_page(document, index)))
            if len(pending) > thread_count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        executor.shutdown(cancel_futures=True)


@cache
def _load_engine() -> RapidOCR:
    return RapidOCR(
        params={
            # With an explicit path to the model in its wheel, RapidOCR never attempts a download.
            "Rec.model_path": str(files("rapidocr") / "models" / "PP-OCRv6_rec_small.onnx"),
            "Global.use_det": False,
            "Global.use_cls": False,
            "Global.use_preprocess_img": False,
            "Global.log_level": "critical",
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
        }
    )


def _render_page(document: pdfium.PdfDocument, index: int) -> np.ndarray:
    """Return a grayscale image at 200 dpi. A page that cannot be loaded gives a blank image."""
    try:
        page = document[index]
    except pdfium.PdfiumError:
        return np.full((1, 1), 255, np.uint8)
    try:
        short_side, long_side = sorted(max(1.0, side) for side in page.get_size())
        # Some scanners store a page's size in pixels, so an unusual size is scaled to US Letter.
        zoom = 1.0 if 0.8 < short_side / _LETTER_WIDTH < 1.2 else _LETTER_WIDTH / short_side
        bitmap = page.render(min(zoom * _PIXELS_PER_POINT, _MAX_IMAGE_SIDE / long_side), grayscale=True)
        return bitmap.to_numpy().reshape(bitmap.height, bitmap.width).copy()
    finally:
        page.close()


def _recognize_image(engine: RapidOCR, image: np.ndarray) -> Page:
    runs = []
    for segment in segment_page(image):
        result = engine(segment.image)
        if isinstance(result, TextRecOutput) and result.txts and result.scores[0] >= _MIN_CONFIDENCE:
            # The model is multilingual, and emits some full-width punctuation.
            text = unicodedata.normalize("NFKC", result.txts[0]).strip()
            left, right, y = (
                pixels / _PIXELS_PER_POINT for pixels in (segment.left, segment.right, segment.baseline)
            )
            runs += [Run(text, left, right, y, _STANDARD_FONT_SIZE, "")] if text else []
    pitches = [(run.right - run.left) / len(run.text) for run in runs if len(run.text) > 15]
    size = float(round(median(pitches) / _PITCH_PER_POINT)) if pitches else _STANDARD_FONT_SIZE
    for run in runs:
        run.size = max(size, _STANDARD_FONT_SIZE / 2)
    height, width = (pixels / _PIXELS_PER_POINT for pixels in image.shape)
    return Page(runs, pictured=True, height=height, width=width)
