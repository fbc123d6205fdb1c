"""Describes a checkpoint's known limitations, from its stored evaluation metrics."""

from collections.abc import Iterator

from markupsafe import Markup

from mpaa_core.explain.evaluation_results import Benchmark, IncidentResults
from mpaa_core.figures.markup import render_tag

# Weighted F1 of the best simple baseline that comes with the default checkpoint's corpus, by split and
# benchmark.
_BASELINES = {
    ("test", "screenplay, as shot"): (84.2, "logistic regression on swearing and word counts"),
    ("test", "screenplay, all drafts"): (78.0, "a linear SVM on word counts"),
    ("test", "dialogue"): (86.3, "an average of three simple models"),
    ("validation", "screenplay, as shot"): (85.3, "logistic regression on swearing and word counts"),
    ("validation", "screenplay, all drafts"): (81.7, "logistic regression on swearing and word counts"),
    ("validation", "dialogue"): (86.4, "an average of three simple models"),
}


def render_limits(
    split: str, name: str, benchmark: Benchmark, incidents: IncidentResults, has_baselines: bool
) -> Markup:
    """`has_baselines` is true if `benchmark` was measured on the corpus that _BASELINES were."""
    items = list(_describe_limits(benchmark, incidents))
    if has_baselines and (split, name) in _BASELINES:
        f1, method = _BASELINES[split, name]
        items.append(
            (
                "When you want more than a word count can tell.",
                f"Its weighted F1 here is {benchmark.weighted_f1:.1f}, and {method} gets {f1:.1f}."
                " A gap of under three points is noise. The list of incidents is what it adds.",
            )
        )
    return render_tag("ul", *(render_tag("li", render_tag("b", title), " ", text) for title, text in items))


def _describe_limits(benchmark: Benchmark, incidents: IncidentResults) -> Iterator[tuple[str, str]]:
    if (few := benchmark.few_f_words) and few.r_film_count:
        yield (
            "When the script has fewer than three F-words.",
            f"Counting settles most Rs. Of the {few.r_film_count:,} R films here that it cannot settle,"
            f" the model called {few.r_film_count - few.called_r_count:,} milder. Weighted F1 on all such"
            f" scripts is {few.weighted_f1:.1f}, against {benchmark.weighted_f1:.1f} overall.",
        )
    if removed := incidents.profanity_removed:
        yield (
            "When you have just cut the swearing.",
            f"With strong language deleted, it still called {removed.recall:.0%} of the films that are R for"
            f" violence, sex or drugs an R. It also called {removed.false_positive_rate:.0%} of the rest R.",
        )
    if (likely := incidents.likely) and (both := incidents.both_tiers):
        yield (
            "When you read only the likely incidents.",
            f"In model-labelled validation screenplays they caught {likely.recall:.0%} of the R scenes, and"
            f" {likely.precision:.0%} of them were right. With the possible ones, {both.recall:.0%} were"
            f" caught and {both.precision:.0%} were right. So read the possible ones too.",
        )
    yield (
        "When the page says less than the screen will.",
        "“They fight” can be shot as a PG or an R, and an event that is only hinted at is easily missed. The"
        " board rates the finished film.",
    )
