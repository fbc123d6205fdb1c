from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mpaa_core.profanity import FAMILIES, FAMILY_LABELS, find_profanity


def find_words(text, cast=()):
    return [(text[match.start : match.end], match.family) for match in find_profanity(text, frozenset(cast))]


SPELLINGS = {
    "f-word": """fuck FUCK Fucked fuckin' fuckin’ fuck's fuuuuck fffuuuccckkk fuuuk fuk fck fcuk phuck fookin
        motherfucker muthafucka mothafuka clusterfuck fuckface unfuckingbelievable abso-fucking-lutely
        un-fuckin'-believable fucked-up f-f-fuck F-U-C-K f*ck f**k f*** f***ing F***IN' f****d f--k f-ck f—k
        f--- f---ing f_ck f#@%ing f•ck motherf***er m*therf*cker abso-f***ing-lutely f***-up fu-cking
        fuc-king fuck-ing fu*ck*ing fu\u00adck fu\u200bck fück f\\*\\*k ｆｕｃｋ""",
    "c-word": "cunt cunts c*nt c**t",
    "slur": "faggot f*ggot nigger n***** wetback",
    "shit": "shit SHITE shitty bullshit buIIshit shithead shiiiit sh*t s*** sh!t sh1t $hit sh-t s**t-faced",
    "sexual": "dick dickhead cock cocksucker cock-sucking pussy tits whore slut twat wanker prick",
    "insult": "bitch bitchhh b*tch son-of-a-bitch sonofabitch bastard asshole ass-hole a**hole douchebag",
    "ass": "ass arse asses a$$ jackass dumb-ass half-assed",
    "goddamn": "goddamn goddam goddammit god-damned g*ddamn",
    "damn": "damn daaamn dammit damned d*mn",
    "hell": "hell hell's helluva hellll heII",
    "crude": "crap crappy piss pissed-off bollocks bugger",
}


@pytest.mark.parametrize(
    ("word", "family"), [(word, family) for family, words in SPELLINGS.items() for word in words.split()]
)
def test_a_word_is_found_whole_however_it_is_typed(word, family):
    assert find_words(f"Well, {word}. Go home.") == [(word, family)]


def test_every_family_has_a_label():
    assert tuple(FAMILY_LABELS) == FAMILIES == tuple(SPELLINGS)


@pytest.mark.parametrize(
    "template", ["*{}*", "**{}**", "_{}_", "'{}'", "“{}”", "no--{}--no", "no—{}—no", "{}!!!"]
)
@pytest.mark.parametrize("word", ["fuck", "f**k", "sh*t"])
def test_emphasis_and_punctuation_are_not_part_of_the_word(template, word):
    assert [spelled for spelled, _ in find_words(template.format(word))] == [word]


@pytest.mark.parametrize("word", ["fu- cking", "fuck- ing", "bas- tard", "god damn"])
def test_a_word_in_two_halves_is_one_word(word):
    assert [spelled for spelled, _ in find_words(f"Shut the {word} gate.")] == [word]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("fuck-fuck", ["fuck", "fuck"]),
        ("fuckfuckfuck", ["fuck", "fuck", "fuck"]),
        ("fuck-you-fuck-you", ["fuck-you", "fuck-you"]),
        ("f**k-f**k", ["f**k", "f**k"]),
        ("fuck/fuck", ["fuck", "fuck"]),
        ("Oh fuck- fucking gate", ["fuck", "fucking"]),
    ],
)
def test_every_f_word_counts_when_they_are_joined(text, words):
    assert find_words(text) == [(word, "f-word") for word in words]


def test_a_compound_counts_once_as_its_strongest_word():
    assert find_words("A punk-ass-bitch move.") == [("punk-ass-bitch", "insult")]


HARMLESS_WORDS = """feck fecking Scunthorpe cocktail cock-tail cockpit Hitchcock peacock cock-a-doodle-doo
    shiitake Shiite Yamashita assess ass-essment class assassin pussycat he'll he’ll shell hello helloooo
    hell-o who're Fukushima fuchsia Phuket Focker Niger snigger niggardly title Dickens raccoon dam scrap
    F-16 F-stop F# F-word effing f-ing f-f-fine f--face it's-it's A-S-A-P B&R M*A*S*H **he** **a** he!!!
    kung-fu-kick off--kill wooop doo-wop honky-tonk"""


@pytest.mark.parametrize("word", HARMLESS_WORDS.split())
def test_similar_word_is_not_profanity(word):
    assert find_words(f"Well, {word}. Go home.") == []


@pytest.mark.parametrize(
    "line",
    [
        "He cocks the gun.",
        "Mara cocks an eyebrow.",
        "[GUN COCKS]",
        "The cock crows.",
        "She pricks her finger.",
        "His ears prick up.",
        "He is reading Moby Dick.",
        "Ask Dick about the gate.",
        "A private dick came by.",
        "That's a chink in the armour.",
        "A chink of light.",
        "It was tit for tat.",
        "They stand at the craps table.",
        "She lives in Hell's Kitchen.",
        "The barn is spick and span.",
        "We are homo sapiens.",
        "What the f--",
        "Oh, sh--",
        "My brother is gay, and his lesbian friend is Black, Jewish, queer and trans.",
    ],
)
def test_a_harmless_sense_is_not_profanity(line):
    assert find_words(line) == []


@pytest.mark.parametrize("line", ["Suck my cock a while.", "You little prick.", "WHAT A DICK!", "Dick move."])
def test_homographs_are_profanity_in_other_contexts(line):
    assert [family for _, family in find_words(line)] == ["sexual"]


def test_a_character_s_name_is_not_profanity():
    line = "Pussy waves, and little Dick jokes about it."
    assert len(find_words(line)) == 2
    assert find_words(line, cast={"AUNT PUSSY", "DICK"}) == []


def test_cast_exempts_only_names():
    assert find_words("Don't be a dick, Dick.", cast={"DICK"}) == [("dick", "sexual")]
    assert len(find_words("Asshole. Fucker.", cast={"ASSHOLE", "FUCKER"})) == 2


def test_a_very_long_run_is_read_to_its_end():
    assert len(find_profanity("la-" * 5_000 + "la--" + "*" * 50_000 + "fuck")) == 1


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from(["fuck", "f", "ck", "ing", "god ", "damn", "ass", "- ", *"-*_'’—!$@1 .İß\u00ad"])
        | st.text(max_size=3)
    ).map("".join)
)
def test_spans_are_in_bounds_sorted_and_disjoint(text):
    matches = find_profanity(text)
    assert all(0 <= match.start < match.end <= len(text) for match in matches)
    assert all(one.end <= other.start for one, other in pairwise(matches))
    assert sum(match.family == "f-word" for match in matches) >= text.count("fuck")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Oh, f.u.c.k.", [("f.u.c.k", "f-word")]),
        ("F. U. C. K. That is how.", [("F. U. C. K", "f-word")]),
        ("It is a f u c k i n g joke.", [("f u c k i n g", "f-word")]),
        ("f u c k f u c k", [("f u c k", "f-word")] * 2),
        ("Damn. S.H.I.T. Damn.", [("Damn", "damn"), ("S.H.I.T", "shit"), ("Damn", "damn")]),
        ("Call S.H.I.E.L.D. and the N.A.S.A. desk, a.s.a.p.", []),
        ("Plans A, B, C, D, E, F, G.", []),
    ],
)
def test_spelled_out_word_is_detected(text, expected):
    assert find_words(text) == expected


def test_ocr_noise_is_not_a_mask():
    assert find_words("the f**^ hopper") == []
    assert find_words("the f#^% hopper") == [("f#^%", "f-word")]
