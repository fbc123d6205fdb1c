"""Detects and classifies profanity in the text of a script element."""

from mpaa_core.profanity.bleeps import BLEEP
from mpaa_core.profanity.detector import ProfanityMatch, find_profanity
from mpaa_core.profanity.lexicon import FAMILIES, FAMILY_LABELS, Family
from mpaa_core.profanity.on_screen import is_on_screen

__all__ = ["BLEEP", "FAMILIES", "FAMILY_LABELS", "Family", "ProfanityMatch", "find_profanity", "is_on_screen"]
