import contextlib
import textwrap

from hypothesis import given, settings
from hypothesis import strategies as st

from mpaa_core.errors import UnreadableScript
from mpaa_core.reading import EXTENSIONS, read_bytes
from tests.reading.factories import build_fdx, build_fdx_paragraph, build_pdf
from tests.reading.test_pdf import SCENE
from tests.reading.test_writing_programs import FILES

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)

WORDS = "the and you she rope tide I don’t fucking f***ing looks café well-made 42 Ida by more & <sic>"
sentences = st.builds(
    lambda first, rest, end: " ".join([first, *rest]) + end,
    st.sampled_from(["The", "You", "She", "We", "Get", "Ida"]),
    st.lists(st.sampled_from(WORDS.split()), max_size=25),
    st.sampled_from([".", "?", "!", "...", " --"]),
)
speeches = st.builds(
    lambda name, parenthetical, speech: [("character", name), *parenthetical, ("dialogue", speech)],
    st.sampled_from(["IDA", "BO", "DR. POE", "MATE #2", "CHLOË", "McVEY"]),
    st.sampled_from([[], [("parenthetical", "(quietly)")], [("parenthetical", "(to the gull on the rail)")]]),
    sentences,
)
beats = st.lists(speeches | sentences.map(lambda text: [("action", text)]), min_size=1, max_size=6)
scripts = st.lists(
    st.tuples(
        st.sampled_from(["INT. FERRY - DAY", "EXT. JETTY - NIGHT", "I/E. CABIN"]),
        beats.map(lambda beats: [paragraph for beat in beats for paragraph in beat]),
    ),
    min_size=1,
    max_size=4,
)


def list_paragraphs(scenes):
    return [paragraph for heading, body in scenes for paragraph in [("scene heading", heading), *body]]


def print_text(scenes, margins):
    lines = []
    for kind, text in list_paragraphs(scenes):
        indent, width = margins.get(kind, (0, 60)) if margins else (0, 1000)
        lines += [""] * (kind not in ("dialogue", "parenthetical"))
        lines += [" " * indent + line for line in textwrap.wrap(text, width, break_on_hyphens=False)]
    return "\n".join(lines).encode()


@seeded
@given(scripts)
def test_a_script_reads_back_equal_from_each_format(scenes):
    files = {
        "draft.fountain": print_text(scenes, None),
        "draft.fdx": build_fdx(
            *(build_fdx_paragraph(kind.title(), text) for kind, text in list_paragraphs(scenes))
        ),
        "draft.txt": print_text(
            scenes, {"character": (22, 38), "parenthetical": (16, 20), "dialogue": (10, 35)}
        ),
    }
    for name, data in files.items():
        read = read_bytes(data, name).scenes
        assert [
            (scene.heading, [(element.kind, element.text) for element in scene.elements]) for scene in read
        ] == scenes


def assert_read_or_refused(data, name):
    with contextlib.suppress(UnreadableScript):
        script = read_bytes(data, name)
        assert script.scenes
        for scene in script.scenes:
            assert all(
                element.text and element.text == " ".join(element.text.split()) for element in scene.elements
            )


MARKS = [
    *"\n\n\n\f\t *_@!~.>#=^(){}:-",
    "   ",
    "[[",
    "]]",
    "/*",
    "*/",
    "IDA",
    "INT. A",
    "go",
    "1",
    "CUT TO:",
    "by",
]


@settings(seeded, max_examples=600)
@given(
    st.binary() | st.lists(st.sampled_from(MARKS), max_size=40).map(lambda marks: "".join(marks).encode()),
    st.sampled_from([*EXTENSIONS, *[".txt", ".fountain"] * 10]),
)
def test_any_bytes_give_a_script_or_a_refusal(data, extension):
    assert_read_or_refused(data, "draft" + extension)


@settings(seeded, max_examples=400)
@given(
    st.sampled_from([*FILES.items(), ("draft.pdf", build_pdf(SCENE))]), st.floats(0, 1), st.binary(max_size=4)
)
def test_a_damaged_file_gives_a_script_or_a_refusal(file, fraction, noise):
    name, data = file
    offset = int(fraction * len(data))
    assert_read_or_refused(data[:offset] + noise + data[offset + len(noise) :], name)
