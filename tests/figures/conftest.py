import pytest

from mpaa_core.app.workspace import SAMPLES
from mpaa_core.rating.rater import Rater
from mpaa_core.reading import read_file


@pytest.fixture(scope="package")
def sample():
    """The assessment of the sample's first draft."""
    return Rater().rate(read_file(min(SAMPLES.glob("*.fountain"))))
