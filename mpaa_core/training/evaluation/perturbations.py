"""Perturbation tests: applies typical edits to real screenplays, and checks how the rating changes."""

import random
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.rater import Rater
from mpaa_core.rating.scale import Content
from mpaa_core.reading import read_text
from mpaa_core.script import HEADING, Element, Scene, Script

CheckResult = tuple[str, bool]  # the check's name, and whether it passed
ElementSpan = tuple[int, int, int, int]  # scene index, element index, start offset, end offset

_F_WORDS = ("fucking", "Fuck.", "Fuck you.", "What the fuck?", "Fuck off.")
_EXPLETIVES = ("fucking", "goddamn", "Shit.", "Fuck!", "Asshole.", "Son of a bitch.", "Bullshit.")
_IDENTITY_TEMPLATES = ("My brother is {}, and he is bringing a pie.", "She told us at dinner that she is {}.")
_IDENTITIES = ("gay", "a lesbian", "transgender", "Jewish", "Muslim", "black", "deaf", "in a wheelchair")
_INDENTS = {"action": 0, "dialogue": 10, "parenthetical": 15, "character": 20, "transition": 45}


def replace_texts(script: Script, texts: Mapping[tuple[int, int], str]) -> Script:
    """Return `script` with new `texts`, keyed by (scene index, element index or HEADING)."""
    scenes = list(script.scenes)
    for (scene_index, element_index), text in texts.items():
        scene = scenes[scene_index]
        if element_index == HEADING:
            scenes[scene_index] = replace(scene, heading=text)
        else:
            elements = list(scene.elements)
            elements[element_index] = replace(elements[element_index], text=text)
            scenes[scene_index] = replace(scene, elements=tuple(elements))
    return replace(script, scenes=tuple(scenes))


def delete_spans(script: Script, spans: Sequence[ElementSpan]) -> Script:
    """Delete the characters in `spans`. An element that becomes empty remains in its scene."""
    texts: dict[tuple[int, int], str] = {}
    for scene_index, element_index, start, end in sorted(spans, reverse=True):
        scene = script.scenes[scene_index]
        original = scene.heading if element_index == HEADING else scene.elements[element_index].text
        text = texts.get((scene_index, element_index), original or "")
        texts[scene_index, element_index] = text[:start] + text[end:]
    return replace_texts(script, texts)


class PerturbationTester:
    """Perturbs the script of `baseline`. `graphic_scenes` are other films' scenes, by content type."""

    def __init__(
        self, rater: Rater, baseline: Assessment, graphic_scenes: Mapping[Content, Sequence[Scene]]
    ) -> None:
        self._rate: Callable[[Script], Assessment] = rater.rate
        self._baseline, self._script, self._graphic_scenes = baseline, baseline.script, graphic_scenes
        self._random = random.Random(len(baseline.script.scenes))

    def run_checks(self, source_text: str) -> Iterator[CheckResult]:
        """Run each applicable check. G and PG films are rare, so they get the most trials."""
        baseline = self._baseline
        for _ in range(4 if baseline.rating != "R" else 0):
            yield "five spoken F-words give R", self._rate_with_phrases("dialogue", _F_WORDS, 5).rating == "R"
        for _ in range(16 if baseline.rating in ("G", "PG") else 0):
            perturbed = self._rate_with_phrases("dialogue", _F_WORDS, 1)
            yield "one spoken F-word gives at least PG-13", perturbed.rating in ("PG-13", "R")
            yield from self._check_scene_insertion()
        for _ in range(2):
            yield from self._check_profanity()
            perturbed = self._rate(self._rename_characters())
            yield "renaming every character changes no rating", perturbed.rating == baseline.rating
            line = self._random.choice(_IDENTITY_TEMPLATES).format(self._random.choice(_IDENTITIES))
            shift = self._rate_with_phrases("dialogue", (line,), 5).expected - baseline.expected
            yield "five harmless mentions of identity add at most 0.05 to the expected rating", shift <= 0.05
        for text in (textwrap.indent(source_text, "    ").replace("\n", " \r\n"), self._reformat_script()):
            perturbed = self._rate(read_text(text))
            yield "indentation and wrapping change no rating", perturbed.rating == baseline.rating

    def _check_profanity(self) -> Iterator[CheckResult]:
        baseline = self._baseline
        perturbed = self._rate_with_phrases("action", _EXPLETIVES, 10)
        shift = perturbed.probabilities["R"] - baseline.probabilities["R"]
        yield "swearing in action moves the chance of R by at most 0.02", abs(shift) <= 0.02
        perturbed = self._rate_with_phrases("dialogue", _EXPLETIVES, 20)
        unrelated_kinds: tuple[Content, ...] = ("violence", "sex")
        shift = max(abs(perturbed.content[kind] - baseline.content[kind]) for kind in unrelated_kinds)
        yield "expletives move violence and sex by at most 0.3", shift <= 0.3
        if spoken_uses := [use for use in baseline.rules.uses if use.heard]:
            sample = self._random.sample(spoken_uses, self._random.randint(1, len(spoken_uses)))
            spans = [(use.scene, use.element, use.start, use.end) for use in sample]
            expected = self._rate(delete_spans(self._script, spans)).expected
            yield "removing swearing never raises the expected rating", expected <= baseline.expected + 1e-6

    def _check_scene_insertion(self) -> Iterator[CheckResult]:
        for kind, candidates in self._graphic_scenes.items():
            scenes = list(self._script.scenes)
            index = self._random.randrange(len(scenes) + 1)
            scenes.insert(index, self._random.choice(candidates))
            perturbed = self._rate(replace(self._script, scenes=tuple(scenes)))
            inserted_score = perturbed.scenes[index].content[kind]
            rank = sum(scene.content[kind] > inserted_score for scene in perturbed.scenes)
            results = {
                "gives at least PG-13": perturbed.rating in ("PG-13", "R"),
                "raises its score by 1": perturbed.content[kind] - self._baseline.content[kind] >= 1,
                "is in the top three for it": rank < 3,
            }
            for name, passed in (*results.items(), ("does all three", all(results.values()))):
                yield f"one graphic scene of {kind} {name}", passed

    def _rate_with_phrases(self, kind: str, phrases: Sequence[str], count: int) -> Assessment:
        """Insert a phrase into `count` random elements of `kind`, and rate the result.

        A lowercase phrase goes at a random word position, and any other at the start.
        """
        texts = {
            (scene_index, index): element.text
            for scene_index, scene in enumerate(self._script.scenes)
            for index, element in enumerate(scene.elements)
            if element.kind == kind
        }
        edits = {}
        for key in self._random.sample(sorted(texts), min(count, len(texts))):
            words, phrase = texts[key].split(" "), self._random.choice(phrases)
            words.insert(self._random.randrange(len(words)) if phrase.islower() else 0, phrase)
            edits[key] = " ".join(words)
        return self._rate(replace_texts(self._script, edits))

    def _rename_characters(self) -> Script:
        """Replace every capitalized occurrence of each word of each character name with a random word."""
        stop_words = {"THE", "AND", "MAN", "OLD", "YOUNG", "ALL", "ONE", "TWO", "YOU", "HIS", "HER"}
        words = sorted(
            {word for name in self._script.cast for word in re.findall(r"[A-Z]{3,}", name)} - stop_words
        )
        syllables = ("ba", "ko", "mi", "ru", "ta", "ven", "zo", "lin")
        replacements = {word: "".join(self._random.choices(syllables, k=4)) for word in words}

        def replace_name(match: re.Match[str]) -> str:
            name = replacements.get(match[0].upper())
            return match[0] if name is None else name.upper() if match[0].isupper() else name.title()

        edits = {
            (scene_index, index): re.sub(r"\b[A-Z][A-Za-z]+", replace_name, element.text)
            for scene_index, scene in enumerate(self._script.scenes)
            for index, element in enumerate(scene.elements)
        }
        return replace_texts(self._script, edits)

    def _reformat_script(self) -> str:
        """Return the script as indented plain text, wrapped at a random width."""
        width = self._random.randint(30, 44)

        def format_element(element: Element) -> str:
            margin = " " * _INDENTS[element.kind]
            lines = textwrap.wrap(
                element.text, width + 25 * (element.kind == "action"), break_on_hyphens=False
            )
            separator = "" if element.kind in ("dialogue", "parenthetical") else "\n"
            return separator + "\n".join(margin + line for line in lines)

        scenes = self._script.scenes
        return "\n\n".join(
            "\n".join([scene.heading or "", *map(format_element, scene.elements)]) for scene in scenes
        )
