import codecs

import pytest

from mpaa_core.errors import UnreadableScript
from mpaa_core.reading import MAX_BYTES, read_bytes, read_file, read_text
from tests.reading.factories import (
    build_docx,
    build_docx_paragraph,
    build_fdx,
    build_fdx_paragraph,
    build_pdf,
    build_zip,
    find_warning,
)

ENGLISH = (
    "INT. FERRY - DAY\n\nIda coils a rope on the deck and looks out at the grey water, "
    "where nothing moves.\n\nIDA\nYou said that you would be here before the tide turned, and "
    "I believed you, as I always do. Now we have to wait for morning with no food and no light.\n\n"
)
SPEECH = "Je ne sais pas pourquoi tu es venu ici avec elle, mais il faut que nous partions dans la nuit. " * 3
FRENCH = f"INT. BAC - JOUR\n\nIDA\n{SPEECH}\n\n"
REFUSED = {
    "empty.txt": (b"", "empty"),
    "blank.txt": (b" \n\n", "no script"),
    "outline.fountain": (b"# Act one\n\n= Ida leaves.", "1 synopsis"),
    "french.fountain": (FRENCH.encode(), "not in English"),
    "french-speech.txt": ((ENGLISH.partition("IDA")[0] * 6 + FRENCH * 2).encode(), "not in English"),
    "russian.txt": ("ИДА\nТы опять опоздал.".encode(), "not in English"),
    "garbled.txt": (codecs.encode(ENGLISH, "rot13").encode(), "garbled"),
    "filler.txt": (b"Lorem ipsum dolor amet, consectetur adipiscing elit. " * 20, "garbled"),
    "old.doc": (b"\xd0\xcf\x11\xe0" + bytes(600), r"\.docx"),
    "old.fdr": (bytes(600), r"\.fdx"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
    "photo.jpg": (b"\xff\xd8\xff\xe0" + bytes(600), "not supported"),
    "page.txt": (b"<!DOCTYPE html><html><p>Sign in</p></html>", "no script on this web page"),
    "other.zip": (build_zip({"a.png": "x"}), "not supported"),
    "binary.txt": (bytes(range(256)) * 9, "damaged"),
    "text.pdf": (ENGLISH.encode(), "damaged"),
    "cut.pdf": (build_pdf("")[:60], "damaged"),
    "cut.fdx": (build_fdx(build_fdx_paragraph("Action", "Fog."))[:-20], "damaged"),
    "cut.docx": (build_docx(build_docx_paragraph("Fog."))[:-40], "damaged"),
    "cut.rtf": (rb"{\rtf1 Fog.\par The", "damaged"),
    "entities.fdx": (
        b'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY a "b">]><FinalDraft>&a;</FinalDraft>',
        "damaged",
    ),
    "nested.docx": (build_docx("<w:p>" * 5000 + "</w:p>" * 5000), "damaged"),
    "stray-byte.txt": (f"{ENGLISH}IDA\nI don’t.".encode() + b" Caf\xe9.\n", "another encoding"),
    "scenes.fountain": (b"INT. A\n\n" * 5_001, "5,001 scenes, and the limit is 5,000"),
    "long.txt": (b"Fog.\n\n" * 200_000, "2,000 pages"),
    "long.pdf": (build_pdf(*[""] * 2001), "2,000 pages"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_its_cause(name):
    data, cause = REFUSED[name]
    with pytest.raises(UnreadableScript, match=cause):
        read_bytes(data, name)


def test_size_limits_hold_packed_and_unpacked():
    with pytest.raises(UnreadableScript, match="larger than the limit of 50 MB"):
        read_bytes(bytes(MAX_BYTES + 1), "draft.pdf")
    with pytest.raises(UnreadableScript, match="unpacks to more"):
        read_bytes(build_zip({"document.xml": bytes(MAX_BYTES + 1)}), "draft.fadein")


def test_a_missing_file_is_refused_in_plain_words(tmp_path):
    with pytest.raises(UnreadableScript, match="no such file"):
        read_file(tmp_path / "draft.fdx")


def test_foreign_pages_in_an_english_script_are_named():
    assert "about page" in find_warning(read_text(ENGLISH * 40 + FRENCH * 9 + ENGLISH * 40), "not in English")


def test_only_a_short_text_is_called_short():
    assert find_warning(read_text("IDA\nGo."), "short")
    assert read_text(ENGLISH * 60).warnings == ()


def test_terse_english_is_not_garbled():
    headlines = (
        "FLOOD TAKES BRIDGE ...\nMAYOR DENIES BRIBE ...\nTRAIN HITS TRACTOR ...\nDOG BITES JUDGE ...\n"
    )
    assert not find_warning(read_text(f"INT. MILL - DAY\n\n{headlines * 20}"), "garbled")


def test_windows_1252_text_is_decoded():
    script = read_bytes(f"{ENGLISH}RENÉE\nI don’t.".encode("cp1252"), "draft.txt")
    assert [element.text for element in script.scenes[0].elements[-2:]] == ["RENÉE", "I don’t."]
