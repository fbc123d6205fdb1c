"""A Rater whose incidents and probabilities follow fixed keywords, so that a test can state a whole plan."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from mpaa_core.rating.assessment import Outcome
from mpaa_core.rating.categories import ANY_CATEGORY, CATEGORIES, GROUP_COUNT
from mpaa_core.rating.checkpoint import load_checkpoint
from mpaa_core.rating.hints import NO_HINTS
from mpaa_core.rating.incidents import SceneTags, TextSpan, apply_marks, find_incidents
from mpaa_core.rating.rater import Rater
from mpaa_core.rating.scale import CONTENTS

CHECKPOINT_WITHOUT_INCIDENTS = Path(__file__).parents[1] / "rating" / "format_2"

# A sentence with the keyword has the category, with these probabilities of at least PG, PG-13 and R.
TAGS = {
    "disembowels": ("bloody violence", (0.99, 0.98, 0.95)),
    "entrails": ("bloody violence", (0.9, 0.8, 0.4)),
    "heroin": ("drug use", (0.99, 0.98, 0.9)),
    "joint": ("drug use", (0.95, 0.9, 0.01)),
    "punches": ("action violence", (0.95, 0.9, 0.01)),
    "wound": ("bloody violence", (0.9, 0.85, 0.3)),
}
R_LOGITS = {"shit": 0.3, "gloom": 2.5}  # for each occurrence


class KeywordRater(Rater):
    def __init__(self):
        super().__init__(load_checkpoint(CHECKPOINT_WITHOUT_INCIDENTS))

    def rate(self, script, hints=NO_HINTS, progress=None, marks=()):
        assessment = super().rate(script)
        scenes = tuple(
            replace(result, incidents=tag_scene(index, result.scene, marks))
            for index, result in enumerate(assessment.scenes)
        )
        text = " ".join(element.text for scene in script.scenes for element in scene.elements).lower()
        language_logit = 6 * (assessment.rules.floor == "R") + R_LOGITS["shit"] * text.count("shit")
        incident_logit = sum(5 * i.exceedance[2] ** 2 for result in scenes for i in result.incidents)
        r_probability = 1 / (
            1 + np.exp(3 - language_logit - incident_logit - R_LOGITS["gloom"] * text.count("gloom"))
        )
        has_pg_13 = any(i.exceedance[1] > 0.5 for result in scenes for i in result.incidents)
        outcome = Outcome.from_exceedance(
            np.array([1, max(has_pg_13, r_probability), r_probability]), assessment.content
        )
        by_content = dict.fromkeys(CONTENTS, "G") | {"language": "R" if language_logit > 3 else "G"}
        return replace(
            assessment, **vars(outcome), scenes=scenes, rating_by_content=by_content, marks=tuple(marks)
        )

    def what_if(self, assessment, changes, hints=None):
        script = assessment.script
        drafts = ([change.get(i, scene) for i, scene in enumerate(script.scenes)] for change in changes)
        return [self.rate(replace(script, scenes=tuple(filter(None, scenes)))) for scenes in drafts]


def tag_scene(scene_index, scene, marks):
    spans = [
        TextSpan(index, *match.span())
        for index, element in enumerate(scene.elements)
        if element.kind != "character"
        for match in re.finditer(r"\w[^.!?;]*[.!?;]?", element.text)
    ]
    exceedance = np.zeros((len(spans), GROUP_COUNT, 3))
    for row, span in enumerate(spans):
        for keyword, (category, probabilities) in TAGS.items():
            if keyword in span.get_text(scene):
                exceedance[row, [CATEGORIES.index(category), ANY_CATEGORY]] = probabilities
    tags = SceneTags(spans, exceedance, np.ones(len(spans)), np.full(len(spans), -1))
    tags = apply_marks(tags, [mark for mark in marks if mark.scene_index == scene_index])
    return find_incidents(scene_index, scene, tags, (0.5, 0.5, 0.2))
