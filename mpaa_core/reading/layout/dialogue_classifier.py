"""Scores a line as dialogue or action from its words alone, with a logistic regression over tokens."""

import re

from mpaa_core.reading.layout.weights import load_word_weights

MAX_LOG_ODDS = 8.0
_TOKEN = re.compile(r"[a-z]+(?:'[a-z]+)?|[?!]")


def tokenize_line(text: str, cast: frozenset[str]) -> list[str]:
    """Return the words of `text`, and one token, prefixed with ^, for the way in which it starts."""
    tokens = _TOKEN.findall(text.lower().replace("’", "'").replace("‘", "'"))
    if not tokens or not text[0].isupper():
        return tokens
    first_word, _, rest = text.partition(" ")
    is_speaker = first_word.upper() in cast
    if not is_speaker and first_word not in ("He", "She", "It"):
        return [*tokens, "^" + tokens[0]]
    second_word = rest.partition(" ")[0].rstrip(".,")
    is_present_tense = second_word.endswith("s") and second_word != "was"
    shape = "other" if not second_word.islower() else "verb" if is_present_tense else "word"
    return [*tokens[1:], f"^{'<speaker>' if is_speaker else tokens[0]} {shape}"]


def compute_spoken_log_odds(text: str, cast: frozenset[str]) -> float:
    """Return the log odds that `text` is spoken. `cast` holds the speakers' names in capitals."""
    weights = load_word_weights()
    log_odds = sum([weights.get(token, 0.0) for token in tokenize_line(text, cast)])
    return max(-MAX_LOG_ODDS, min(MAX_LOG_ODDS, log_odds))
