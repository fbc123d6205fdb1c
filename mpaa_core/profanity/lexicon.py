"""The profanity lexicon: each family's words, with variant, elongated and masked spellings."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal, get_args

Family = Literal[
    "f-word", "c-word", "slur", "shit", "sexual", "insult", "ass", "goddamn", "damn", "hell", "crude"
]
FAMILIES: tuple[Family, ...] = get_args(Family)

FAMILY_LABELS: Mapping[Family, str] = {
    "f-word": "F-word",
    "c-word": "C-word",
    "slur": "Slurs",
    "shit": "Shit",
    "sexual": "Sexual terms",
    "insult": "Insults",
    "ass": "Ass",
    "goddamn": "Goddamn",
    "damn": "Damn",
    "hell": "Hell",
    "crude": "Mild crudity",
}

# No harmless English word contains these substrings, so they match inside any word.
F_STEM = re.compile(r"f[uv*]++c++k", re.IGNORECASE)

_ING = r"(?:ing?|en)"
_MOTHER = r"(?:m[ou]th(?:er|a|ah|u)|m[ou]dd?[ae]r?|m[ou]h?)"
_BEFORE_F = rf"(?:{_MOTHER}|cluster|mind|dumb|butt|rat|un)"
_AFTER_F = r"(?:ing?|n|g|ed|e?rs?|ups?|face|heads?|wits?)"

# Each pattern must match a whole word, so that no substring of a harmless word matches.
_SPELLINGS: Mapping[Family, str] = {
    "f-word": rf"""
        {_BEFORE_F}?(?:fu(?:kk?|kc|cc|q)|f[x']?ck|fxxk|fcuk|phuc?k|f(?:u?\*+|uc\*)k)(?:s|en|{_AFTER_F})?
        | {_BEFORE_F}?f(?:uc?)?\*+{_AFTER_F} | {_BEFORE_F}?fu?\*{{2,}}[sd]?
        | {_MOTHER}f(?:uc?k|[ao]ck|ukk)(?:ah?|er|in)[szg]? | f[ao]ck{_ING} | fook(?:ed|ers?|{_ING})?
        | fuc{_ING} | f'?k(?:n|ing?)""",
    "c-word": r"cunt(?:s|y|ish|ed|ing?|(?:face|rag|bag|hole|ball|lapper|licker)s?)?",
    "slur": r"""
        (?:sand)?nigg(?:er|a|ah|uh|ra)(?:s|z|ish|town|lovers?)? | nigras? | coons? | jigaboos? | darkies?
        | fag(?:s|gy|giest|g[oi]ts?|gott?y|gotry)? | (?:bull)?dykes? | homos? | lesbos? | poof(?:ter|tah)s?
        | trann(?:y|ies) | kikes? | spick?s? | wetbacks? | beaners? | chinks? | gooks? | japs? | pakis?
        | (?:rag|towel|zipper)heads? | wops? | dago(?:e?s)? | honk(?:y|ey|ies) | retards?""",
    "shit": r"""
        (?:bull?|horse|chicken|dip|bat|ape|dog|dumb|jack|gob|bird|rat|pig|cow|monkey|holy|oh|no)?
        shit(?:e|t?(?:y|ier|iest|iness|ed|er|ing?)|less|head|hole|load|house|bag|faced?|storm|box|bird|list
            |heel|can(?:ned)?|show|(?:kick|eat|talk)(?:er|ing?)?|stain|ball|brain|pile|sack|wad|fire|work
            |pot|ass|hook|breath|stick|bomb|nut|burger|fight|fest|post(?:ing)?)?s?
        | shat | shee+it""",
    "sexual": r"""
        (?:limp|pencil|needle)?dicks? | dick(?:head|wad|face|hole|weed|less|bag|brain|breath)s?
        | (?:cock|dick)suck(?:ers?|ah?s?|ing?) | cock(?:head|bag|block(?:er|ed|ing?)?|teaser?)?s?
        | puss(?:y|ies|ys) | pussy(?:whipped|holes?) | tit(?:s|ty|ties)? | twats? | pricks? | poontang
        | (?:man)?whor(?:es?|ed|ing?|ish|ehouses?) | slut(?:s|ty)? | wank(?:s|ed|ers?|ing?)?
        | j(?:er|ac)koffs?""",
    "insult": r"""
        (?:s[ou]ns?(?:of|ov|uv|uf|av)?a?|s[ou]mm?a?)?bitch(?:es|y|ier|iest|ed|ing?|ass)?
        | b(?:i|ee?|ey)[ao]tch(?:es)? | bastards? | (?:ass|arse)(?:hole|wipe|wad|hat|face|clown|head|bag)s?
        | douche(?:bag)?s? | douchey | scumbags? | skank[sy]?""",
    "ass": r"""
        (?:jack|dumb|smart|bad|wise|hard|kick|fat|lard|half|candy|tight|punk|big)?(?:ass(?:es|ed)?|arse[sd]?)
        | assload""",
    "goddamn": r"g(?:o|aw|a)[dt]d?am(?:n|m|mn)?(?:ed|itt?|edest|dest)?",
    "damn": r"damn(?:s|ed|itt?|edest|dest)? | damm?n?itt?",
    "hell": r"hell(?:s|holes?|[uoa]va)?",
    "crude": r"""
        (?:bull)?crap(?:s|py|pier|piest|ped|per|ping?|load|ola|hole)? | turds? | tossers? | shag(?:ged|ging)
        | piss(?:es|ed|ers?|ing?|y|ants?|heads?|pots?|poor)? | bollo(?:cks?|x|cking)
        | bugger(?:s|ed|ing)?""",
}
_WORD = re.compile("|".join(f"({_SPELLINGS[family]})" for family in FAMILIES), re.VERBOSE)

# Candidates for a masked word such as "c***", the most probable first.
_MASKABLE_WORDS = """fuck fucks fucked fucker fucking fuckin motherfucker motherfuckers motherfucking cunt
    cunts nigger niggers nigga niggas faggot faggots fag shit shits shitty shitting shithead shithole bullshit
    horseshit dick dicks dickhead cock cocksucker pussy tits whore slut twat wanker prick bitch bitches
    bastard bastards asshole assholes arsehole ass arse jackass dumbass goddamn goddammit damn damned dammit
    hell crap piss pissed"""
_MASKABLE_WORDS_BY_LENGTH = {
    length: [word for word in _MASKABLE_WORDS.split() if len(word) == length] for length in range(3, 14)
}

_REPEATED_LETTERS = re.compile(r"([a-z])\1{2,}")
_DOUBLE = re.compile(r"([a-z])\1+")


def get_family(word: str) -> Family | None:
    """Return the family of a normalized `word`, in which an asterisk masks one letter."""
    if F_STEM.search(word):
        return "f-word"
    for spelling in _generate_spellings(word):
        if match := _WORD.fullmatch(spelling):
            return FAMILIES[(match.lastindex or 0) - 1]
    return None


def _generate_spellings(word: str) -> Iterable[str]:
    yield word
    if "*" in word:
        for candidate in _MASKABLE_WORDS_BY_LENGTH.get(len(word), ()):
            if all(character in (letter, "*") for character, letter in zip(word, candidate, strict=True)):
                yield candidate
    # Elongation needs three equal letters, since "Shiite" is a word. "Wooop" is a siren.
    if _REPEATED_LETTERS.search(word) and not word.startswith("woo"):
        yield _REPEATED_LETTERS.sub(r"\1", word)
        yield _REPEATED_LETTERS.sub(r"\1\1", word)
        yield _DOUBLE.sub(r"\1", word)
        yield _DOUBLE.sub(lambda run: run[0][: 2 if run[1] in "sldg" else 1], word)
