import pytest

from mpaa_core.app.workspace import SAMPLES
from mpaa_core.rating.rater import Rater
from mpaa_core.reading import read_file


@pytest.fixture(scope="package")
def rater():
    return Rater()


@pytest.fixture(scope="package")
def samples(rater):
    """The assessments of the sample's two drafts: an R, and its rewrite as a PG-13."""
    return [rater.rate(read_file(path)) for path in sorted(SAMPLES.glob("*.fountain"))]
