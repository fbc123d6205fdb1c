import io
import socket
import threading

import pypdfium2 as pdfium
import pytest

from mpaa_core.errors import UnreadableScript
from mpaa_core.reading import read_bytes
from mpaa_core.reading.scans import scanned_pdf
from tests.reading.factories import (
    ACTION,
    CUE,
    SPEECH,
    build_pdf,
    draw_text,
    find_warning,
    list_headings,
    list_kinds_and_texts,
)

requires_ocr = pytest.mark.skipif(not scanned_pdf.is_ocr_installed(), reason="needs the ocr extra")

PAGE = "".join(
    [
        draw_text(ACTION, 0, "INT. FERRY - DAY"),
        draw_text(ACTION, 2, "Ida coils a rope and looks at the water."),
        draw_text(CUE, 4, "IDA"),
        draw_text(SPEECH, 5, "You said that you would be here"),
        draw_text(SPEECH, 6, "before the fucking tide turned."),
        draw_text(CUE, 8, "BEN"),
        draw_text(SPEECH, 9, "I was held up."),
    ]
)
GARBAGE = "".join(draw_text(ACTION, row, "Vqn pbvyf ebcr gur qrpx naq ybbxf bhg terl") for row in range(9))


def scan_pdf(data, skew=0.0):
    """Return `data` as 200 dpi images on gray paper, rotated by `skew` degrees."""
    first, *others = (
        page.render(200 / 72, grayscale=True)
        .to_pil()
        .rotate(skew, fillcolor=255)
        .point(lambda v: 30 + v * 0.7)
        for page in pdfium.PdfDocument(data)
    )
    buffer = io.BytesIO()
    first.save(buffer, "PDF", resolution=200, save_all=True, append_images=others)
    return buffer.getvalue()


def save_document(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def add_text_layer(scan, commands):
    """Return `scan` with the text of `commands` underneath its image."""
    document, source = pdfium.PdfDocument(build_pdf(commands)), pdfium.PdfDocument(scan)
    page = document[0]
    page.insert_obj(source.page_as_xobject(0, document).as_pageobject())
    page.gen_content()
    return save_document(document)


@requires_ocr
def test_skewed_scan_reads_as_its_source_offline(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("OCR opened a connection"))
    calls = []
    script = read_bytes(
        scan_pdf(build_pdf(PAGE), skew=3), "scan.pdf", on_progress=lambda *call: calls.append(call)
    )
    assert list_kinds_and_texts(script) == list_kinds_and_texts(read_bytes(build_pdf(PAGE), "source.pdf"))
    assert list_headings(script) == ["INT. FERRY - DAY"]
    assert "in this PDF" in find_warning(script, "recognised")
    assert calls == [(0, 1), (1, 1)]


@requires_ocr
def test_garbled_text_layer_is_replaced():
    script = read_bytes(add_text_layer(scan_pdf(build_pdf(PAGE)), GARBAGE), "scan.pdf")
    assert list_kinds_and_texts(script) == list_kinds_and_texts(read_bytes(build_pdf(PAGE), "source.pdf"))


@requires_ocr
def test_only_scanned_pages_are_recognized():
    document = pdfium.PdfDocument(build_pdf(PAGE.replace("FERRY", "DOCK")))
    document.import_pages(pdfium.PdfDocument(scan_pdf(build_pdf(PAGE))))
    script = read_bytes(save_document(document), "mixed.pdf")
    assert list_headings(script) == ["INT. DOCK - DAY", "INT. FERRY - DAY"]
    assert "on page 2 of" in find_warning(script, "recognised")


@requires_ocr
def test_callback_exception_cancels_recognition():
    def raise_after_first_page(completed_page_count, total_page_count):
        if completed_page_count:
            raise InterruptedError

    thread_count = threading.active_count()
    with pytest.raises(InterruptedError):
        read_bytes(
            scan_pdf(build_pdf(*[draw_text(CUE, 0, "IDA")] * 8)),
            "scan.pdf",
            on_progress=raise_after_first_page,
        )
    assert threading.active_count() == thread_count
    assert list_headings(read_bytes(build_pdf(PAGE), "next.pdf"))


@pytest.mark.parametrize("has_text_layer", [False, True])
def test_refusal_without_the_extra_gives_the_install_command(monkeypatch, has_text_layer):
    monkeypatch.setattr(scanned_pdf, "is_ocr_installed", lambda: False)
    scan = scan_pdf(build_pdf(PAGE))
    with pytest.raises(UnreadableScript, match=r'pip install "\.\[ocr\]"'):
        read_bytes(add_text_layer(scan, GARBAGE) if has_text_layer else scan, "scan.pdf")
