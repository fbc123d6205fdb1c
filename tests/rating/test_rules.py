import pytest

from mpaa_core.figures.rule_check import render_doubts_notice, render_ruling_card, render_uses_table
from mpaa_core.rating.rules import Count, Use, check_rules
from mpaa_core.rating.scale import RATINGS
from mpaa_core.script import HEADING, Element, Scene, Script


def make_scene(*elements, heading="INT. BARN - DAY", page=1):
    return Scene("1", heading, page, tuple(Element(kind, text, page) for kind, text in elements))


def check_scenes(*scenes):
    return check_rules(Script(scenes))


def check_dialogue(line):
    return check_scenes(make_scene(("character", "MARA"), ("dialogue", line)))


def test_use_has_speaker_and_location():
    rules = check_scenes(
        make_scene(), make_scene(("character", "Mara"), ("dialogue", "Shut the F***ing gate."), page=7)
    )
    assert rules.uses == (Use("f-word", "F***ing", True, False, "MARA", 1, 1, 9, 16, 7),)


def test_only_dialogue_is_spoken_and_a_cue_is_not_counted():
    rules = check_scenes(
        make_scene(
            ("character", "FUCKING FARMER"),
            ("parenthetical", "(fuck this)"),
            ("dialogue", "Fuck."),
            ("action", "The barn is fucking enormous."),
            ("transition", "FUCKING SMASH CUT TO:"),
            heading="INT. FUCKING BARN - DAY",
        )
    )
    assert [(use.element, use.heard, use.speaker) for use in rules.uses] == [
        (HEADING, False, None),
        (1, False, "FUCKING FARMER"),
        (2, True, "FUCKING FARMER"),
        (3, False, None),
        (4, False, None),
    ]
    assert (rules.f_spoken, rules.f_described) == (1, 4)


@pytest.mark.parametrize(
    ("line", "floor", "ruling"),
    [
        ("Shit. Shit. Shit.", "G", "No F-word is heard"),
        ("Shut the fucking gate.", "PG-13", "One F-word is heard, as an expletive"),
        ("Did you fuck her?", "R", "One F-word is heard, in a sexual sense"),
        ("Fuck the fucking gate.", "R", "2 F-words are heard, so"),
        ("Fuck. Did you fuck her?", "R", "2 F-words are heard, 1 of them in a sexual sense"),
    ],
)
def test_the_written_rule_sets_the_mildest_rating_allowed(line, floor, ruling):
    rules = check_dialogue(line)
    assert rules.floor == floor
    assert rules.ruling.startswith(ruling)
    assert [target for target in RATINGS if rules.allows(target)] == list(RATINGS[RATINGS.index(floor) :])


def test_described_sexual_f_word_does_not_raise_the_floor():
    rules = check_scenes(make_scene(("action", "They fuck on the table. It is fucking loud.")))
    assert [use.sexual for use in rules.uses] == [True, False]
    assert rules.floor == "G"
    assert "never heard" in rules.ruling


def test_subtitles_are_spoken_without_a_speaker():
    rules = check_scenes(
        make_scene(("character", "MARA"), ("dialogue", "No.")),
        make_scene(("dialogue", "Fuck."), heading=None),
    )
    assert rules.f_spoken == 1
    assert rules.by_character == {None: {"f-word": 1}}


def test_profanity_is_counted_by_family_and_by_character():
    rules = check_scenes(
        make_scene(
            ("action", "A shit day."),
            ("character", "OWEN"),
            ("dialogue", "Damn."),
            ("character", "MARA"),
            ("parenthetical", "(pissed off)"),
            ("dialogue", "Shit. Shit. Damn."),
        )
    )
    assert list(rules.by_family.items()) == [
        ("shit", Count(2, 1)),
        ("damn", Count(2, 0)),
        ("crude", Count(0, 1)),
    ]
    assert list(rules.by_character.items()) == [("MARA", {"shit": 2, "damn": 1}), ("OWEN", {"damn": 1})]


def test_the_script_s_own_cast_is_not_profanity():
    assert (
        check_scenes(
            make_scene(("action", "Pussy waves."), ("character", "PUSSY"), ("dialogue", "Hello."))
        ).uses
        == ()
    )


@pytest.mark.parametrize(
    "paragraphs",
    [
        ['SUPER: "TEN FUCKING YEARS LATER"'],
        ["TITLE CARD: Ten fucking years later"],
        ["SUPER:", "Ten fucking years later."],
        ["A painted sign over the door reads:", "NO CREDIT. DO NOT FUCKING ASK."],
        ["His shirt says FUCK MONDAYS."],
        ["Her phone buzzes. The message reads: where the fuck are you"],
        ["She types “Go home. It’s fucking late.”"],
        ['"FUCK OFF" is sprayed on a sign.'],
        ["INSERT - PHONE SCREEN", '"Shut the fucking gate"'],
    ],
)
def test_displayed_f_word_counts_toward_the_floor(paragraphs):
    rules = check_scenes(make_scene(*(("action", text) for text in paragraphs)))
    assert (rules.f_spoken, rules.f_on_screen, rules.f_described, rules.floor) == (0, 1, 0, "PG-13")
    assert "seen on screen" in rules.ruling


@pytest.mark.parametrize(
    "paragraphs",
    [
        ["The sign is fucking enormous."],
        ['She puts down the phone with a look that says "fuck you".'],
        ['SUPER: "1985". The barn is a fucking ruin.'],
        ["He reads the note. FUCK."],
        ["INSERT - THE PHONE", "It is fucking broken."],
        ["He turns and sees:", "A FUCKING BULL."],
    ],
)
def test_description_near_a_display_is_not_on_screen(paragraphs):
    rules = check_scenes(make_scene(*(("action", text) for text in paragraphs)))
    assert (rules.f_on_screen, rules.f_described, rules.floor) == (0, 1, "G")


def test_spoken_and_displayed_f_words_are_added():
    rules = check_scenes(
        make_scene(("action", 'SUPER: "FUCK"'), ("character", "MARA"), ("dialogue", "Fuck."))
    )
    assert rules.floor == "R"
    assert rules.by_family == {"f-word": Count(heard=1, described=0, on_screen=1)}


@pytest.mark.parametrize("word", ["faggot", "cunt"])
def test_slur_or_c_word_rules_out_g_only_if_in_the_film(word):
    assert check_dialogue(f"You {word}.").floor == "PG"
    assert "rules out a G" in check_dialogue(f"You {word}.").ruling
    assert check_scenes(make_scene(("action", f"He is a {word}."))).floor == "G"


def test_bleeps_put_every_target_below_r_in_doubt():
    rules = check_dialogue("What the [ __ ] is that (bleep) thing? [beep]")
    assert (rules.bleep_count, rules.f_spoken, rules.floor) == (2, 0, "G")
    assert [bool(rules.get_doubts(target)) for target in RATINGS] == [True, True, True, False]
    assert rules.get_doubts("PG-13")[0].startswith("2 words are bleeped.")


@pytest.mark.parametrize(
    ("word", "expected_targets"), [("fuck", ["G", "PG", "PG-13"]), ("shit", ["G", "PG"]), ("damn", ["G"])]
)
def test_uncertain_profanity_puts_targets_in_doubt(word, expected_targets):
    element = Element("action", f"Oh, {word}.", page=4, uncertain=True)
    rules = check_scenes(Scene("1", None, 4, (element,)))
    assert [target for target in RATINGS if rules.get_doubts(target)] == expected_targets
    assert "on page 4 may be spoken" in rules.get_doubts("G")[0]
    assert not check_scenes(make_scene(("action", element.text))).get_doubts("G")


def test_use_has_the_page_on_which_it_is_printed():
    element = Element("dialogue", "Damn it all. Fuck.", page=3, page_breaks=(13,))
    assert [use.page for use in check_scenes(Scene("1", None, 3, (element,))).uses] == [3, 4]


def test_rule_check_figures_show_doubts_as_text():
    script = Script((make_scene(("dialogue", "<b>Oh, [ __ ].</b>"), ("action", 'SUPER: "FUCK"')),))
    rules = check_rules(script)
    assert "&lt;b&gt;Oh, <mark>[ __ ]</mark>" in render_doubts_notice(script, rules)
    assert "Seen on screen" in render_uses_table(script, rules.uses)
    assert "puts your PG-13 at risk" in render_ruling_card(rules, "PG-13")
    assert "allows your R" in render_ruling_card(rules, "R")


def test_profanity_in_an_uncertain_cue_is_in_doubt():
    elements = (Element("character", "FUCK YOU", uncertain=True), Element("dialogue", "Go."))
    assert check_scenes(Scene("1", None, 1, elements)).f_in_doubt == 1
