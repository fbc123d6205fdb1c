"""Counts a draft's F-words in excess of the limit for its target rating."""

from mpaa_core.rating.rules import RuleCheck
from mpaa_core.rating.scale import Rating


def count_excess_f_words(rules: RuleCheck, target: Rating) -> int:
    """The minimum number of heard or seen F-words to remove for the written rule to allow `target`."""
    if target == "R":
        return 0
    f_word_count = rules.f_spoken + rules.f_on_screen
    is_one_allowed = target == "PG-13" and f_word_count > rules.f_sexual
    return f_word_count - is_one_allowed
