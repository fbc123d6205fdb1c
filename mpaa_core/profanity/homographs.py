"""Distinguishes profanity from names and harmless words that have the same spelling."""

import re
from dataclasses import dataclass

from mpaa_core.profanity.normalization import normalize_word
from mpaa_core.profanity.word_cache import create_word_cache

_NO_MATCH = "(?!)"


@dataclass(frozen=True)
class _ContextPattern:
    """Patterns for the words immediately before and after a word."""

    before: re.Pattern[str]
    after: re.Pattern[str]

    def matches(self, before: str, after: str) -> bool:
        return bool(self.before.search(before) or self.after.match(after))


def _compile_context(before: str = _NO_MATCH, after: str = _NO_MATCH) -> _ContextPattern:
    """`before` and `after` are alternations of words, separated from the word by a space or a hyphen."""
    flags = re.IGNORECASE | re.VERBOSE
    return _ContextPattern(
        re.compile(rf"\b(?:{before})[ -]+$", flags), re.compile(rf"[ -]+(?:{after})\b", flags)
    )


_POSSESSIVE = "my|your|his|her|its|our|their"
_OBJECT = f"{_POSSESSIVE}|the|an?|it|both"
_GUN = r"(?:shot|hand)?guns?|rifles?|pistols?|revolvers?|weapons?|hammers?"
# Contexts in which a word is a noun for a body part or an insult, and not a name or a verb.
_NOUN_CONTEXT = _compile_context(
    before=r"""my|your|his|our|their|an?|big|huge|giant|black|hard|fat|needle|pencil|donkey|horse|little|tiny
        |small|limp|own|suck(?:s|ed|ing?'?)?|eat|total|complete|such|f[\w*]+ing?'?|stupid|arrogant|selfish""",
    after="head|move|pics?|jokes?|suck(?:ers?|ing?)|face|ring",
)

# Contexts in which a word is harmless, including fragments of words that a line break split.
_HARMLESS_CONTEXTS = {
    "cock": _compile_context(
        before=rf"""{_GUN}|half|cold|pea|hitch|han|bab|shuttle|weather|wood|stop|poppy|game|fighting
            |i|we|they|to|and|then""",
        after=rf"""{_OBJECT}|{_GUN}|back|of\ (?:the|his|her)|crow\w*|fight\w*|robin|eyed|sure|tails?|pits?
            |roach(?:es)?|ney|ed|ing|(?:and|&)[ -]bull""",
    ),
    "prick": _compile_context(
        before="pin|needle|finger|ears?|eyes|tears|to|will|might|may|and|i|they|he|she|it|slight|small|sharp",
        after=rf"{_POSSESSIVE}|up|\w+sel(?:f|ves)|us|me|him|at|of|the|ed|ing|ly",
    ),
    "dick": _compile_context(
        before="moby|spotted|private|house|clever|tricky|tom,?", after="ens|inson|and[ -]harry"
    ),
    "pussy": _compile_context(before=r"owl\ and\ the|here,|puss,", after=r"cats?|willows?|foot\w*|galore"),
    "tit": _compile_context(before="blue|coal|crested|bearded|tom|pe", after="for[ -]tat|willow|les?|mouse"),
    "ass": _compile_context(
        before="cl|gl|gr|br|p|m|b|comp|embarr|har|byp",
        after=r"ess\w*|ist\w*|um\w+|ur\w+|ign\w*|embl\w+|ault\w*|assin\w*|ociat\w+|ets?",
    ),
    "hell": _compile_context(before="heaven\\ (?:and|or)", after=r"l?o+|angels?|bent|for[ -]leather|rais\w+"),
    "damned": _compile_context(after="souls?"),
    "douche": _compile_context(before="cold|vinegar"),
    "craps": _compile_context(
        before=r"play\w*|shoot\w*|shot|of|at", after=r"tables?|games?|dealers?|players?|pit|out"
    ),
    "shagging": _compile_context(after="flies|fly|balls"),
    "chink": _compile_context(after=r"of|between|in\ (?:the|an?|\w+'s|my|your|his|her|its|our|their)"),
    "coon": _compile_context(before="maine|ty|rac|co", after=r"dogs?|hounds?|hunt\w*|skins?|cats?"),
    "dyke": _compile_context(before="van|offa's|sea|stone", after="breaks?|bursts?|walls?"),
    "fag": _compile_context(
        before=r"(?:light\w*|lit|smok\w+|rolls?|bum|got|spare)\ (?:up\ )?(?:an?|his|her|another)|pack\w*\ of",
        after="ends?|ash|breaks?|packets?|butts?",
    ),
    "homo": _compile_context(
        before="ecce", after=r"sapien\w*|erectus|habil\w+|superior|sexual\w*|phob\w+|gen\w+|erotic\w*"
    ),
    "lesbo": _compile_context(before="of|on|in|to|from"),
    "spic": _compile_context(after="(?:and|&|'?n'?)[ -]span"),
    "wop": _compile_context(before="doo?|bop", after="bop|bam|ba"),
    "honky": _compile_context(after=r"tonk\w*"),
    "retard": _compile_context(before="to|will|can|may|might", after="the|its|their|growth"),
    "tranny": _compile_context(after="fluid|oil"),
    "fuking": _compile_context(before="kung"),
}
_HARMLESS_CONTEXTS["spick"] = _HARMLESS_CONTEXTS["spic"]

# Real names, which are harmless even if they are not in the cast.
_NAMES = frozenset({"dick", "dicks", "dyke", "dykes", "coon", "coons", "fook", "fuk", "kike", "lesbos"})
# Words that are harmless if they are a character's name.
_NICKNAMES = _NAMES | {"cock", "cocks", "pussy", "titty", "homo", "dago", "wank", "spick", "douche"}

_VERBS = frozenset({"cock", "cocks", "prick", "pricks"})
_POSSESSIVE_BEFORE = re.compile(r"\b(?:my|your|his) $", re.IGNORECASE)
_FIXED_PHRASE = re.compile(r"[ -](?:tail|pit|roach|eyed|sure|fight|and[ -]bull|of\b)", re.IGNORECASE)
_PLURAL = re.compile(r"\b(?:the|those|these|you|of|with|two|more|many|some|all) $", re.IGNORECASE)
# Asterisks that close an emphasis, or spell "M*A*S*H", mask no letters.
_EMPHASIS = re.compile(r"\b(?:he|bit|who)\*\*$|^\*(?:[a-z]+\*\*|a\*s)$")
_PROPER_NOUN_AFTER = re.compile(r"'s (?:kitchen|angels?|canyon|gate)\b", re.IGNORECASE)


def is_harmless(raw_word: str, before: str, after: str, cast: frozenset[str]) -> bool:
    """Return whether `raw_word`, which is spelled like profanity, is harmless in its context."""
    word = normalize_word(raw_word)
    if _EMPHASIS.search(before[-1:] + word):
        return True
    if word == "hell" and _PROPER_NOUN_AFTER.match(after):
        return True
    if word in _NICKNAMES and raw_word[0].isupper():
        if word.upper() in _get_cast_names(cast) and not _POSSESSIVE_BEFORE.search(before):
            return True
        if word in _NAMES and not _NOUN_CONTEXT.matches(before, after):
            return True
    context = _HARMLESS_CONTEXTS.get(word) or _HARMLESS_CONTEXTS.get(word.removesuffix("s"))
    if context and context.matches(before, after):
        # "Cocks the gun" is a verb, but what follows "my cock" is no object of it.
        return not (word in _VERBS and _POSSESSIVE_BEFORE.search(before) and not _FIXED_PHRASE.match(after))
    # "Cocks" is usually a verb, so it is profanity only in a noun context.
    return word == "cocks" and not (_NOUN_CONTEXT.matches(before, after) or _PLURAL.search(before))


@create_word_cache(8)
def _get_cast_names(cast: frozenset[str]) -> frozenset[str]:
    return frozenset(name for cue in cast for name in cue.split())
