"""Deskews a page image and finds its segments of text.

Typed pages are regular enough for connected components, which take a fraction of a detection network's time.
"""

from dataclasses import dataclass

import cv2
import numpy as np

_MAX_SKEW = 6.0  # degrees
_MIN_CONTRAST = 40  # gray levels between ink and the paper around it
_MAX_SEGMENT_COUNT = 400  # a dense page has about 100, so more are a picture or noise
# Lengths in pixels, at 200 dpi. The height of 12-point letters is 14 to 26.
_MIN_GLYPH_HEIGHT, _MAX_GLYPH_HEIGHT, _MAX_GLYPH_WIDTH = 9, 70, 400
_MIN_COMPONENT_AREA = 6
_BACKGROUND_KERNEL_SIZE = 25


@dataclass(frozen=True, slots=True)
class Segment:
    """Words on one baseline, with no column gap. Coordinates are in pixels of the deskewed page."""

    image: np.ndarray
    left: int
    right: int
    baseline: float


def segment_page(image: np.ndarray) -> list[Segment]:
    """Return the text segments of a grayscale page `image` at 200 dpi."""
    kernel = np.ones((_BACKGROUND_KERNEL_SIZE, _BACKGROUND_KERNEL_SIZE), np.uint8)
    # Dividing by the local background removes shadows, tinted paper and black borders.
    image = cv2.divide(image, cv2.morphologyEx(image, cv2.MORPH_CLOSE, kernel), scale=255)
    image = _deskew_image(image)
    boxes = _find_components(image)
    is_glyph = boxes[:, 3] >= _MIN_GLYPH_HEIGHT
    if not is_glyph.any():
        return []
    glyph_height = float(np.median(boxes[is_glyph, 3]))
    segments = []
    for left, right, baseline in _find_baselines(boxes[is_glyph], glyph_height, image.shape):
        top, bottom = max(0, round(baseline - 1.55 * glyph_height)), round(baseline + 0.6 * glyph_height)
        left, right = _include_punctuation(boxes[~is_glyph], left, right, baseline, glyph_height)
        padding = round(glyph_height / 2)
        segments.append(
            Segment(image[top:bottom, max(0, left - padding) : right + padding], left, right, baseline)
        )
    return segments


def _find_components(image: np.ndarray) -> np.ndarray:
    """Return the (left, top, width, height) of each ink component that could be part of a character."""
    threshold, _ = cv2.threshold(image, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    ink = (image <= min(threshold, 255 - _MIN_CONTRAST)).astype(np.uint8)
    statistics = cv2.connectedComponentsWithStats(ink)[2][1:]
    width, height, area = statistics[:, 2:].T
    is_small = (height <= _MAX_GLYPH_HEIGHT) & (width <= _MAX_GLYPH_WIDTH)
    return statistics[is_small & (area >= _MIN_COMPONENT_AREA), :4]


def _deskew_image(image: np.ndarray) -> np.ndarray:
    """Rotate `image` by the angle at which the bottom edges of its glyphs align best."""
    boxes = _find_components(image)
    boxes = boxes[boxes[:, 3] >= _MIN_GLYPH_HEIGHT]
    if not len(boxes):
        return image
    x, y = boxes[:, 0] + boxes[:, 2] / 2, boxes[:, 1] + boxes[:, 3]

    def score_alignment(angle: float) -> float:
        rows = np.round(y - x * np.tan(np.radians(angle))).astype(int)
        return float(np.square(np.convolve(np.bincount(rows - rows.min()), [1, 2, 1])).sum())

    angle = max(sorted(np.arange(-_MAX_SKEW, _MAX_SKEW, 0.1).tolist(), key=abs), key=score_alignment)
    if abs(angle) < 0.05:
        return image
    height, width = image.shape
    rotation = cv2.getRotationMatrix2D((width / 2, height / 2), angle, 1)
    return cv2.warpAffine(image, rotation, (width, height), borderValue=(255,))


def _find_baselines(
    glyphs: np.ndarray, glyph_height: float, shape: tuple[int, ...]
) -> list[tuple[int, int, float]]:
    """Group `glyphs` into lines, and return the left edge, right edge and baseline of each."""
    centers = glyphs[:, 1] + glyphs[:, 3] // 2
    reach, half_height = round(1.6 * glyph_height), round(glyph_height / 4)
    mask = np.zeros(shape, np.uint8)
    for (left, _, width, _), center in zip(glyphs.tolist(), centers.tolist(), strict=True):
        mask[
            max(0, center - half_height) : center + half_height + 1,
            max(0, left - reach) : left + width + reach,
        ] = 1
    labels = cv2.connectedComponents(mask)[1][centers, glyphs[:, 0]]
    unique_labels = np.unique(labels)
    if len(unique_labels) > _MAX_SEGMENT_COUNT:
        return []
    lines: list[tuple[int, int, float]] = []
    for group in sorted((glyphs[labels == label] for label in unique_labels), key=len, reverse=True):
        left, right = int(group[:, 0].min()), int((group[:, 0] + group[:, 2]).max())
        baseline = float(np.median(group[:, 1] + group[:, 3]))
        # Quotation marks and broken letters can form a group of their own inside a longer line.
        if not any(
            start <= left and right <= end and abs(y - baseline) < 1.1 * glyph_height
            for start, end, y in lines
        ):
            lines.append((left, right, baseline))
    return lines


def _include_punctuation(
    marks: np.ndarray, left: int, right: int, baseline: float, glyph_height: float
) -> tuple[int, int]:
    """Extend a line's edges over adjacent small `marks`, such as full stops, dashes and ellipses."""
    marks = marks[np.abs(marks[:, 1] + marks[:, 3] - (baseline - glyph_height / 2)) < 0.8 * glyph_height]
    spans = sorted((start, start + width) for start, _, width, _ in marks.tolist())
    for start, end in spans:
        right = end if end > right and start - right < 2 * glyph_height else right
    for start, end in reversed(spans):
        left = start if start < left and left - end < 1.2 * glyph_height else left
    return left, right
