"""Classifies an F-word as sexual or expletive, by logistic regression on the tokens around it.

`mpaa_core.training.word_sense_classifier` trains the weights.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from mpaa_core.profanity.sense_grammar import PEOPLE, mask_f_word, match_grammar

WEIGHTS_PATH = Path(__file__).with_name("word_sense_weights.json")

_TOKEN = re.compile(r"[A-Za-z]+(?:'[A-Za-z]+)?|'(?:em|im|er)\b|\. ?\.[. ]*|--|[.!?,;:()\[\]\"“”…]")
_WINDOW = 4  # tokens on each side
# Classes generalize from the words in the labelled uses to words with the same role. The first match applies.
_TOKEN_CLASSES = {
    "STOP": r"[.!;:()\[\]\"“”]",
    "QUESTION": r"\?",
    "COMMA": ",",
    "ELLIPSIS": r"\..+|--|…",
    "F": r"\w*fuck.*",
    "SUBJECT": "i|l|he|she|who",
    "COUPLE": "we|they|let's",
    "YOU": "you|ya",
    "ME": "me",
    "HIM": "him|her|'im|'er",
    "THEM": "them|'?em|us",
    "REFLEXIVE": r"\w+sel(?:f|ves)",
    "THING": "it|things?|shit|everything",
    "SOMEONE": "(?:some|any|every|no)(?:one|body)|each|anything",
    "PARTICLE": "up|off|over|around|with|out",
    "POSSESSIVE": "my|your|his|our|their",
    "ARTICLE": "an?|some|another|every|any|other",
    "DEFINITE": "the|this|that|these|those",
    "BE": r"am|is|are|was|were|be|been|being|(?:is|are|was|were|ai)n't|(?:s?he|who)'s|\w+'(?:re|m)",
    "EXISTENTIAL": "(?:it|that|there|here|what|where)'s",
    "GET": "get|gets|got|getting|gettin",
    "DESIRE": "wanna|wants?|wanted|wanting|likes?|liked|loves?|needs?|rather|let",
    "FUTURE": r"gonna|going|will|\w+'ll",
    "MODAL": r"would|could|can|should|might|must|gotta|\w+'d|(?:would|could|should|ca|wo)n't",
    "AUXILIARY": r"d(?:o|id|oes)(?:n't)?|ha(?:ve|s|d)(?:n't)?|\w+'ve",
    "TO": "to",
    "ADVERB": r"just|ever|never|still|even|already|always|not|only|\w{3,}ly",
    "CONJUNCTION": "and|or|then",
    "SUBORDINATOR": "if|when|while|because|cause|after|before|since|until|but|how",
    "PREPOSITION": "in|on|at|for|by|from|about|of",
    "INSULT": "dumb|stupid|sick|fat|little|old|crazy|lying|twisted|holy|flying|rich|cheap",
    "BODY": "ass(?:es)?|arse|butt|mouth|face|throat|skull|finger|tit(?:ty|tie)?|dick|cock|hole|brains",
    "PRAISE": "good|great(?:est)?|best|nice|quick|easy|first|better|hard(?:er)?|special",
    "COMPOUND": "budd(?:y|ies)|pad|toys?|dolls?|fest|films?|sessions?|machine|magazines?",
    "PERSON": f"{PEOPLE}|m[ae]n|guys?|boys?|dudes?|friends?|people",
}
_TOKEN_CLASS = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _TOKEN_CLASSES.items()))
_BOUNDARY_CLASSES = ("STOP", "QUESTION", "COMMA", "ELLIPSIS")
_SEXUAL_TOPIC = re.compile(
    r"(?i)\b(?:sex\w*|suck\w*|cocks?|dicks?|puss(?:y|ies)|tits?|naked|bed\w*|kiss\w*|horny|cum\w*|virgins?"
    r"|sle(?:ep|pt)\w*|love\w*|night|tonight|hard(?:er)?|condoms?|porn\w*|laid|blow ?jobs?|brains|marr\w+)\b"
)
_GERUND_BEFORE = re.compile(r"(?i)\b(?!fuck)\w+in[g'](?:,| and| or)+ $")
_GERUND_AFTER = re.compile(r"(?i)(?:,| and| or)+ (?!fuck)\w+in[g']")


def is_sexual(word: str, before: str, after: str) -> bool:
    """Return whether the normalized F-word `word` has a sexual sense between `before` and `after`."""
    weights = _load_weights()
    return sum(weights.get(feature, 0.0) for feature in extract_features(word, before, after)) > 0


def extract_features(word: str, before: str, after: str) -> set[str]:
    """Return the names of the active binary features, or none where grammar rules out the sexual sense."""
    masked_word = mask_f_word(word)
    if masked_word is None:
        return set()
    form = masked_word[masked_word.index("<") :]
    after = after.removeprefix("'") if form == "<ing>" else after
    sexual_match, other_match = match_grammar(masked_word, before, after)
    if other_match:
        return set()
    features = {"any", f"word={masked_word}", f"grammar={sexual_match}"}
    features.update(_extract_context_features(before, after))
    # The finite forms share weights. The -ing form is usually an intensifier, so it shares none.
    shared_features = set() if form == "<ing>" else features
    return {"bias", *shared_features, *(f"{form} {feature}" for feature in features)}


def _extract_context_features(before: str, after: str) -> Iterator[str]:
    left_words, left_classes = _tokenize_clause(_TOKEN.findall(before)[::-1])
    right_words, right_classes = _tokenize_clause(_TOKEN.findall(after))
    for side, words, classes in (("left", left_words, left_classes), ("right", right_words, right_classes)):
        for length in (1, 2, 3):
            yield f"{side} classes={' '.join(classes[:length])}"
        yield f"{side} word={words[0]}"
        yield f"{side} words={' '.join(words[:2])}"
        yield from (f"{side} near={token}" for token in (*words, *classes))
    yield f"classes={left_classes[0]} _ {right_classes[0]}"
    yield f"word, class={left_words[0]} _ {right_classes[0]}"
    yield f"class, word={left_classes[0]} _ {right_words[0]}"
    yield f"classes={left_classes[0]} _ {' '.join(right_classes[:2])}"
    yield f"classes={' '.join(left_classes[:2])} _ {right_classes[0]}"
    if _SEXUAL_TOPIC.search(before) or _SEXUAL_TOPIC.search(after):
        yield "sexual topic"
    if _GERUND_BEFORE.search(before) or _GERUND_AFTER.match(after):
        yield "adjacent gerund"


def _tokenize_clause(tokens: list[str]) -> tuple[list[str], list[str]]:
    """Return the lowercase words and classes of `tokens`, nearest first, up to the first punctuation."""
    words, classes = [], []
    for token in [*tokens, "."][:_WINDOW]:
        match = _TOKEN_CLASS.fullmatch(token.lower())
        token_class = (match and match.lastgroup) or ("NAME" if token.istitle() else "WORD")
        words.append(token_class if token_class in ("NAME", *_BOUNDARY_CLASSES) else token.lower())
        classes.append(token_class)
        if token_class in _BOUNDARY_CLASSES:
            break
    return words, classes


@cache
def _load_weights() -> dict[str, float]:
    return json.loads(WEIGHTS_PATH.read_text("utf-8"))
