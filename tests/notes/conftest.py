import pytest

from tests.drafts.keyword_rater import KeywordRater


@pytest.fixture(scope="package")
def rater():
    return KeywordRater()
