"""Applies the MPA's written rule on language to the profanity in a script."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mpaa_core.profanity import BLEEP, FAMILIES, Family, find_profanity, is_on_screen
from mpaa_core.rating.scale import RATINGS, Rating
from mpaa_core.script import HEADING, Element, Scene, Script

# The written rules name neither, but the board does not pass them in a G.
FAMILIES_ABOVE_G: tuple[Family, ...] = ("c-word", "slur")
# For each target, the families that put it at risk if a use that is in doubt is spoken.
_FAMILIES_AT_RISK: dict[Rating, Sequence[Family]] = {
    "G": FAMILIES,
    "PG": FAMILIES[: FAMILIES.index("ass")],
    "PG-13": ("f-word", *FAMILIES_ABOVE_G),
    "R": (),
}
_MAX_LISTED_PAGES = 5


@dataclass(frozen=True, slots=True)
class Use:
    """One profanity. Only dialogue is `heard`, and `sexual` marks an F-word in a sexual sense.

    `speaker` is the cue above it, also for a parenthetical. `scene` indexes `Script.scenes`, and `element`
    indexes that scene's elements, or is `HEADING`. `start` and `end` are offsets into that text.
    `on_screen` marks displayed text. `uncertain` marks a described use that may be spoken.
    """

    family: Family
    word: str
    heard: bool
    sexual: bool
    speaker: str | None
    scene: int
    element: int
    start: int
    end: int
    page: int
    on_screen: bool = False
    uncertain: bool = False

    @property
    def in_film(self) -> bool:
        """Whether the audience hears or sees the word, so that the written rule counts it."""
        return self.heard or self.on_screen


@dataclass(frozen=True, slots=True)
class Bleep:
    """A censored word in dialogue. The fields are as in `Use`."""

    speaker: str | None
    scene: int
    element: int
    start: int
    end: int
    page: int


@dataclass(frozen=True, slots=True)
class Count:
    """The number of uses of one family that are heard, only described, and seen on screen."""

    heard: int
    described: int
    on_screen: int = 0

    @property
    def total(self) -> int:
        return self.heard + self.described + self.on_screen


@dataclass(frozen=True)
class RuleCheck:
    """A script's profanity and bleeps, in script order, and the written rule's result."""

    uses: tuple[Use, ...]
    bleeps: tuple[Bleep, ...] = ()

    @property
    def f_words(self) -> tuple[Use, ...]:
        return tuple(use for use in self.uses if use.family == "f-word")

    @property
    def f_spoken(self) -> int:
        return sum(use.heard for use in self.f_words)

    @property
    def f_on_screen(self) -> int:
        return sum(use.on_screen for use in self.f_words)

    @property
    def f_described(self) -> int:
        """The number of F-words that are neither heard nor seen. It includes `f_in_doubt`."""
        return sum(not use.in_film for use in self.f_words)

    @property
    def f_in_doubt(self) -> int:
        return sum(use.uncertain for use in self.f_words)

    @property
    def f_sexual(self) -> int:
        """The number of F-words, heard or seen, that have a sexual sense."""
        return sum(use.in_film and use.sexual for use in self.f_words)

    @property
    def bleep_count(self) -> int:
        return len(self.bleeps)

    @property
    def floor(self) -> Rating:
        """The mildest rating that the language allows."""
        f_word_count = self.f_spoken + self.f_on_screen
        if f_word_count > 1 or self.f_sexual:
            return "R"
        if f_word_count:
            return "PG-13"
        return "PG" if self._get_families_above_g() else "G"

    def allows(self, target: Rating) -> bool:
        return RATINGS.index(target) >= RATINGS.index(self.floor)

    def get_doubts(self, target: Rating) -> tuple[str, ...]:
        """Return sentences on the bleeps and the profanity in doubt that keep `target` from being met."""
        doubts = []
        if uses := [use for use in self.uses if use.uncertain and use.family in _FAMILIES_AT_RISK[target]]:
            noun = "F-word" if all(use.family == "f-word" for use in uses) else "swear word"
            subject = f"One {noun}" if len(uses) == 1 else f"{len(uses):,} {noun}s"
            doubts.append(
                f"{subject} on {_format_pages(uses)} may be spoken: dialogue could not be told from action "
                "there. Check those lines, since spoken words count toward the rating."
            )
        if self.bleeps and target != "R":
            subject = "One word is" if self.bleep_count == 1 else f"{self.bleep_count:,} words are"
            doubts.append(
                f"{subject} bleeped. A bleep may hide an F-word, which counts if the film lets it be heard. "
                "Rate an uncensored copy."
            )
        return tuple(doubts)

    @property
    def ruling(self) -> str:
        """One sentence for the writer on the rule's result."""
        means_r = "so the written rule asks for an R unless two thirds of the board vote otherwise."
        f_word_count = self.f_spoken + self.f_on_screen
        manner = " or ".join(["heard"] * bool(self.f_spoken) + ["seen on screen"] * bool(self.f_on_screen))
        if f_word_count > 1:
            sense = f", {self.f_sexual:,} of them in a sexual sense" if self.f_sexual else ""
            return f"{f_word_count:,} F-words are {manner}{sense}, {means_r}"
        if self.f_sexual:
            return f"One F-word is {manner}, in a sexual sense, {means_r}"
        if f_word_count:
            return f"One F-word is {manner}, as an expletive, so the written rule asks for at least a PG-13."
        if families := self._get_families_above_g():
            word = "a slur" if "slur" in families else "the C-word"
            return f"No F-word is heard, but {word} is heard or seen, which in practice rules out a G."
        if self.f_in_doubt:
            return "No F-word is certainly heard, but the written rule applies to any that is spoken."
        if self.f_described:
            return "The F-word is on the page but never heard, so the written rule on it does not apply."
        if self.bleeps:
            return "No F-word is spelled out, but the written rule applies to any that a bleep hides."
        return "No F-word is heard, so the written rule on it does not apply."

    @property
    def by_family(self) -> dict[Family, Count]:
        """The counts of the families that occur, strongest first."""
        spoken_counts = Counter(use.family for use in self.uses if use.heard)
        on_screen = Counter(use.family for use in self.uses if use.on_screen)
        described = Counter(use.family for use in self.uses if not use.in_film)
        counts = {
            family: Count(spoken_counts[family], described[family], on_screen[family]) for family in FAMILIES
        }
        return {family: count for family, count in counts.items() if count.total}

    @property
    def by_character(self) -> dict[str | None, Counter[Family]]:
        """The heard uses of each speaker, in descending order of total. None is an unnamed speaker."""
        counts: dict[str | None, Counter[Family]] = {}
        for use in self.uses:
            if use.heard:
                counts.setdefault(use.speaker, Counter())[use.family] += 1
        return dict(sorted(counts.items(), key=lambda entry: -entry[1].total()))

    def _get_families_above_g(self) -> set[Family]:
        return {use.family for use in self.uses if use.in_film and use.family in FAMILIES_ABOVE_G}


def check_rules(script: Script) -> RuleCheck:
    """Find each profanity and bleep, with its speaker and location, and whether it is heard or seen."""
    cast = script.cast
    uses: list[Use] = []
    bleeps: list[Bleep] = []
    for scene_index, scene in enumerate(script.scenes):
        previous_text = ""
        for element_index, element, speaker in _iterate_elements(scene):
            text, is_spoken = element.text, element.kind == "dialogue"
            is_description = element.kind in ("action", "transition")
            for match in find_profanity(text, cast):
                on_screen = is_description and is_on_screen(text, match.start, match.end, previous_text)
                uses.append(
                    Use(
                        family=match.family,
                        word=text[match.start : match.end],
                        heard=is_spoken,
                        sexual=match.sexual,
                        speaker=speaker,
                        scene=scene_index,
                        element=element_index,
                        start=match.start,
                        end=match.end,
                        page=element.get_page(match.start),
                        on_screen=on_screen,
                        uncertain=element.uncertain and not (is_spoken or on_screen),
                    )
                )
            if is_spoken:
                bleeps += (
                    Bleep(speaker, scene_index, element_index, *bleep.span(), element.get_page(bleep.start()))
                    for bleep in BLEEP.finditer(text)
                )
            previous_text = text if is_description else ""
    return RuleCheck(tuple(uses), tuple(bleeps))


def _iterate_elements(scene: Scene) -> Iterator[tuple[int, Element, str | None]]:
    """Yield (index, element, speaker). The heading is yielded as action, and a cue only if uncertain."""
    if scene.heading:
        yield HEADING, Element("action", scene.heading, scene.page), None
    speaker = None
    for index, element in enumerate(scene.elements):
        if element.kind == "character":
            # Uppercase, as in `Script.cast`, so that "Mara" and "MARA" are one speaker.
            speaker = element.text.upper()
            if element.uncertain:
                yield index, element, None
            continue
        if element.kind not in ("dialogue", "parenthetical"):
            speaker = None
        yield index, element, speaker


def _format_pages(uses: Sequence[Use]) -> str:
    pages = sorted({use.page for use in uses})
    remainder = f" and {len(pages) - _MAX_LISTED_PAGES} more" * (len(pages) > _MAX_LISTED_PAGES)
    return f"page{'s' * (len(pages) > 1)} {', '.join(map(str, pages[:_MAX_LISTED_PAGES]))}{remainder}"
