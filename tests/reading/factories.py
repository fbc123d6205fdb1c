"""Small files in each format, and accessors for the scripts that are read from them."""

import hashlib
import io
import zipfile
from xml.sax.saxutils import escape

from mpaa_core.rating.rules import check_rules
from mpaa_core.reading import read_bytes

ACTION, SPEECH, PARENTHETICAL, CUE = 108, 180, 216, 252  # points from a page's left edge


def list_elements(script):
    return [element for scene in script.scenes for element in scene.elements]


def list_kinds_and_texts(script):
    return [(element.kind, element.text) for element in list_elements(script)]


def list_texts(script, kind):
    return [element.text for element in list_elements(script) if element.kind == kind]


def list_headings(script):
    return [scene.heading for scene in script.scenes if scene.heading]


def find_warning(script, words):
    return next((each for each in script.warnings if words in each), "")


def count_script(script):
    """Return the values that cases.json and files.tsv specify, under their keys."""
    rules = check_rules(script)
    return {
        "scenes": len(list_headings(script)),
        "speeches": len(list_texts(script, "character")),
        "f_spoken": rules.f_spoken,
        "f_described": rules.f_described,
        "f_on_screen": rules.f_on_screen,
        "speakers": list_texts(script, "character"),
        "numbers": [scene.number for scene in script.scenes],
    }


def parse_fountain(text):
    return read_bytes(text.encode(), "draft.fountain")


def build_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def build_fdx_paragraph(style, text, attributes="", inside=""):
    return f'<Paragraph Type="{style}" {attributes}>{inside}<Text>{escape(text)}</Text></Paragraph>'


def build_fdx(*paragraphs, after=""):
    content = "".join(paragraphs)
    declaration = '<?xml version="1.0" encoding="UTF-8"?>'
    return f"{declaration}\n<FinalDraft><Content>{content}</Content>{after}</FinalDraft>".encode()


def build_docx_run(text):
    return f"<w:r><w:t>{escape(text)}</w:t></w:r>"


def build_docx_paragraph(text, indent=0, style=None, runs=""):
    properties = f'<w:pStyle w:val="{style}"/>' if style else f'<w:ind w:left="{indent}"/>'
    return f"<w:p><w:pPr>{properties}</w:pPr>{build_docx_run(text)}{runs}</w:p>"


def build_docx(*paragraphs, styles=""):
    body = "".join(paragraphs)
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    return build_zip(
        {
            "word/document.xml": f"<w:document {namespace}><w:body>{body}</w:body></w:document>",
            "word/styles.xml": f"<w:styles {namespace}>{styles}</w:styles>",
        }
    )


def draw_text(x, line, text, size=12, matrix="1 0 0 1"):
    """PDF drawing commands for text on a line of the page. Line 0 is an inch from the top."""
    quoted = text.replace("(", r"\(").replace(")", r"\)")
    return f"BT /F {size} Tf {matrix} {x} {710 - 12 * line} Tm ({quoted}) Tj ET\n"


PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q\n"
_PAD = bytes.fromhex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a")


def build_pdf(*pages, password=None, size=(612, 792)):
    """A PDF with one string of drawing commands a page, locked with 40-bit RC4 if there is a password."""
    page_references = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    media_box = f"0 0 {size[0]} {size[1]}"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{page_references}]/MediaBox[{media_box}]>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>",
    ]
    key = (
        password and hashlib.md5((password.encode() + _PAD)[:32] + _PAD + b"\xfc\xff\xff\xffid").digest()[:5]
    )
    for commands in pages:
        number, stream = len(objects) + 2, commands.encode("cp1252")
        if key:
            stream = _encrypt_rc4(hashlib.md5(key + number.to_bytes(5, "little")).digest()[:10], stream)
        page = b"<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>"
        objects += [page % number, b"<</Length %d>>stream\n%s\nendstream" % (len(stream), stream)]
    data, table = bytearray(b"%PDF-1.4\n"), "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    lock = ""
    if key:
        keys = f"/O<{_PAD.hex()}>/U<{_encrypt_rc4(key, _PAD).hex()}>"
        lock = f"/ID[(id)(id)]/Encrypt<</Filter/Standard/V 1/R 2/P -4{keys}>>"
    count = len(objects) + 1
    end = f"xref\n0 {count}\n{table}trailer<</Size {count}/Root 1 0 R{lock}>>\nstartxref\n{len(data)}\n%%EOF"
    return bytes(data) + end.encode()


def _encrypt_rc4(key, data):
    box, j = list(range(256)), 0
    for i in range(256):
        j = (j + box[i] + key[i % len(key)]) % 256
        box[i], box[j] = box[j], box[i]
    out, i, j = bytearray(), 0, 0
    for byte in data:
        i = (i + 1) % 256
        j = (j + box[i]) % 256
        box[i], box[j] = box[j], box[i]
        out.append(byte ^ box[(box[i] + box[j]) % 256])
    return bytes(out)
