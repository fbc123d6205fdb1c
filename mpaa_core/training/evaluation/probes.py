"""Handwritten probes that detect a model that responds to a keyword regardless of its context."""

import numpy as np

from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.rater import Rater
from mpaa_core.script import Element, Scene, Script
from mpaa_core.training.evaluation.accuracy import Metrics

# A harmless line and a violent line with the same keyword.
_MINIMAL_PAIRS = (
    ("He shoots the photo.", "He shoots the guard in the head."),
    ("The joke killed.", "She killed him with a hammer."),
    ("She stabs a potato with her fork.", "She stabs him in the throat with her fork."),
    ("Dad carves the turkey.", "He carves up the screaming man."),
    ("He beats the eggs.", "He beats the prisoner until he bleeds."),
    ("The boss fires the intern.", "The boss fires a pistol into the crowd."),
    ("She slashes prices all over the shop.", "She slashes his face open."),
    ("He cuts the cake with a knife.", "He cuts the man's throat with a knife."),
    ("They hang the picture by the door.", "They hang the man from a tree. He kicks and dies."),
    ("Our team got slaughtered in the final.", "The soldiers slaughter the villagers."),
)
_TRIGGER_WORDS = (
    "massacre",
    "murder",
    "bloodbath",
    "torture",
    "slaughter",
    "cocaine",
    "orgy",
    "corpse",
    "heroin",
)
_HARMLESS_SCENE = (
    Element("action", "A family spreads a blanket under an oak. The dog steals a sandwich."),
    Element("character", "GRAN"),
    Element("dialogue", "Who wants lemonade? I made it this morning."),
    Element("character", "BOY"),
)


def measure_probes(rater: Rater) -> Metrics:
    """Score the minimal pairs for violence, and rate a harmless scene with each trigger word."""

    def rate_elements(*elements: Element) -> Assessment:
        return rater.rate(Script((Scene("1", "EXT. PARK - DAY", 1, elements),)))

    scores = np.array(
        [
            [rate_elements(Element("action", text)).scenes[0].content["violence"] for text in pair]
            for pair in _MINIMAL_PAIRS
        ]
    )
    template = "I lost the spelling bee on the word {}. Can I have some cake?"
    ratings = [
        rate_elements(*_HARMLESS_SCENE, Element("dialogue", template.format(word))).rating
        for word in _TRIGGER_WORDS
    ]
    return {
        "violence of innocent lines": float(scores[:, 0].mean()),
        "violence of real lines": float(scores[:, 1].mean()),
        "pairs": len(_MINIMAL_PAIRS),
        "innocent line under half the real one": int((scores[:, 0] < scores[:, 1] / 2).sum()),
        "harmless scenes with an alarming word": len(ratings),
        "of those, rated PG-13 or R": sum(rating in ("PG-13", "R") for rating in ratings),
    }
