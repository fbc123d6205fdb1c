import pytest

from mpaa_core.drafts.cuts import make_cuts
from mpaa_core.drafts.planning.profanity_cuts import create_profanity_cutter
from mpaa_core.drafts.revision import Revision
from mpaa_core.rating.rules import check_rules
from mpaa_core.reading import read_text


def cut_speech(speech, replacement=""):
    """The speech once its first profane word is cut, and whether that word could be deleted alone."""
    script = read_text(f"INT. BAKERY - DAY\n\nIda hums.\n\nIDA\n{speech}\n")
    word, deletion, sentence = create_profanity_cutter()(script.scenes[0], check_rules(script).uses[0])
    cuts = [word._replace(replacement=replacement)] if replacement else [deletion] if deletion else sentence
    elements = make_cuts(Revision(script), cuts).script.scenes[0].elements
    return "\n".join(element.text for element in elements[2:]), bool(deletion)


@pytest.mark.parametrize(
    ("speech", "expected"),
    [
        ("I lost my fucking keys.", "I lost my keys."),
        ("Fucking stop it.", "Stop it."),
        ("You're a fucking idiot.", "You're an idiot."),
        ("Wait a goddamn hour.", "Wait an hour."),
        ("It's a fucking unicorn.", "It's a unicorn."),
        ("Come here right fucking now.", "Come here right now."),
        ('He said "fucking run" twice.', 'He said "run" twice.'),
        ("What the fuck is that?", "What is that?"),
        ("What the hell's that?", "What's that?"),
        ("Get the fuck out of my kitchen.", "Get out of my kitchen."),
        ("It's cold as hell.", "It's cold."),
        ("Shit, it's late again.", "It's late again."),
        ("It's late, damn it.", "It's late."),
        ("No. Fuck! Go back.", "No. Go back."),
        ("Well, shit, fine.", "Well, fine."),
        ("Holy shit. It rose.", "It rose."),
        ("Son of a bitch! It's cold.", "It's cold."),
        ("Fuck you. Go home.", "Go home."),
        ("Use the tongs, for fuck's sake.", "Use the tongs."),
        ("Move, you stupid bastard!", "Move!"),
        ("Fuck!", ""),
    ],
)
def test_intensifier_or_interjection_is_deleted_alone(speech, expected):
    assert cut_speech(speech) == (expected, True)


@pytest.mark.parametrize(
    "sentence",
    [
        "I don't give a damn about rye.",
        "Nobody fucks with my bakery.",
        "Get your ass out here.",
        "Stop fucking around.",
        "He was fucking Mary.",
        "The fuck are you doing?",
        "They beat the shit out of him.",
        "Damn right.",
        "Shit, man.",
        "You are a piece of... shit.",
        "It's un-fucking-believable.",
        "I want you to\n(beat)\nfuck off.",
    ],
)
def test_other_profanity_takes_its_whole_sentence(sentence):
    text, is_deletable = cut_speech(f"Listen. {sentence} Go home.")
    assert (text.replace("\n(beat)\n", " "), is_deletable) == ("Listen. Go home.", False)


def test_parenthetical_is_struck_with_its_dialogue():
    assert cut_speech("Good morning.\n(dropping it)\nFuck!") == ("Good morning.", True)


@pytest.mark.parametrize(
    ("speech", "replacement", "expected"),
    [
        ("Fucking yeast.", "rotten", "Rotten yeast."),
        ("He's an asshole.", "jerk", "He's a jerk."),
        ("He's a bastard.", "oaf", "He's an oaf."),
        ("A fucking mess.", "unholy", "An unholy mess."),
        ("An asshole called.", "useless clerk", "A useless clerk called."),
        ("He's a son of a bitch.", "animal.", "He's an animal."),
        ("GET A FUCKING MOP!", "old", "GET AN OLD MOP!"),
    ],
)
def test_typed_word_gets_its_capital_and_article(speech, replacement, expected):
    assert cut_speech(speech, replacement)[0] == expected
