import pytest

from mpaa_core import Element, Scene, load_checkpoint
from mpaa_core.rating.passages import COUNT_FEATURES, MAX_TOKENS, SegmentationConfig, Splitter


@pytest.fixture(scope="module")
def split():
    checkpoint = load_checkpoint()
    splitter = Splitter(checkpoint.tokenizer, checkpoint.vocabulary)

    def split_elements(*elements, cast=()):
        scene = Scene("1", None, 1, tuple(Element(*element) for element in elements))
        return splitter.split_scene(scene, frozenset(cast))

    return split_elements


def get_encoder_input(scene):
    return [(passage.tokens, passage.spoken) for passage in scene.passages]


@pytest.mark.parametrize("ending", [". ", " "])
def test_every_word_of_a_long_speech_is_encoded_once(split, ending):
    text = f"the quick brown fox jumps over the lazy dog{ending}" * 300
    passages = split(("dialogue", text)).passages
    assert max(len(passage.tokens) for passage in passages) <= MAX_TOKENS
    words = [text[word.start : word.end] for passage in passages for word in passage.words if not word.mark]
    assert words == text.replace(".", "").split()


def test_passages_end_with_a_sentence(split):
    passages = split(("action", "She opens the door, and looks out at the rain. " * 40)).passages
    assert len(passages) > 1
    assert all(passage.words[-1].mark == "." for passage in passages)


def test_paragraph_breaks_are_not_encoded(split):
    whole = split(("action", "Rain falls. A door bangs."))
    assert get_encoder_input(
        split(("action", "Rain falls."), ("action", "A door bangs."))
    ) == get_encoder_input(whole)


def test_dialogue_and_action_are_encoded_differently(split):
    assert get_encoder_input(split(("action", "Rain falls."))) != get_encoder_input(
        split(("dialogue", "Rain falls."))
    )


def test_names_are_masked_even_when_they_are_common_words(split):
    plain = split(("action", "Marisol Okonkwo takes Marisol's coat."), cast=["MARISOL"])
    assert get_encoder_input(
        split(("action", "Slaughter takes Slaughter's coat."), cast=["SLAUGHTER"])
    ) == get_encoder_input(plain)


def test_capitals_in_action_are_still_words(split):
    assert get_encoder_input(split(("action", "He is DECAPITATED."))) == get_encoder_input(
        split(("action", "He is decapitated."))
    )


def test_identity_terms_are_masked(split):
    assert get_encoder_input(split(("dialogue", "He is gay."))) == get_encoder_input(
        split(("dialogue", "He is Catholic."))
    )


@pytest.mark.parametrize(("kind", "counted"), [("dialogue", 2), ("action", 0), ("parenthetical", 0)])
def test_expletives_are_counted_when_spoken_and_never_encoded(split, kind, counted):
    profane = split((kind, "Fuck! Shut the fucking gate."))
    assert get_encoder_input(profane) == get_encoder_input(split((kind, "Shut the gate.")))
    assert profane.profanity_counts[COUNT_FEATURES.index("f-word")] == counted


def test_verbatim_sentence_segmentation_respects_max_tokens():
    checkpoint = load_checkpoint()
    segmentation = SegmentationConfig(max_tokens=8, by_sentence=True, verbatim=True)
    speech = Element("dialogue", "Damn you, Mara. Go! One two three four five six seven eight.")
    split = Splitter(checkpoint.tokenizer, checkpoint.vocabulary, segmentation).split_scene(
        Scene("1", None, 1, (speech,)), frozenset({"MARA"})
    )
    assert [checkpoint.tokenizer.decode(passage.tokens) for passage in split.passages] == [
        "damn you, mara.",
        "go!",
        "one two three four five six",
        "seven eight.",
    ]


def test_a_split_keeps_its_own_cast_while_another_script_is_split(monkeypatch):
    checkpoint = load_checkpoint()
    splitter = Splitter(checkpoint.tokenizer, checkpoint.vocabulary)
    scene, cast = Scene("1", None, 1, (Element("action", "They bury Rose."),)), frozenset({"ROSE"})
    alone = splitter.split_scene(scene, cast)

    def split_other_script(text, cast):
        splitter.split_scene(Scene("1", None, 1, ()), frozenset({"IDA"}))
        return []

    monkeypatch.setattr("mpaa_core.rating.passages.find_profanity", split_other_script)
    assert splitter.split_scene(scene, cast) == alone != splitter.split_scene(scene, frozenset())
