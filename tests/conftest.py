import cv2
import pytest
from hypothesis import settings

from benchmarks._support import DATA

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")
cv2.setNumThreads(1)


@pytest.fixture(scope="session")
def data():
    """The folder of real footage, which is not part of the repository."""
    if not DATA.is_dir():
        pytest.skip(f"no data at {DATA}")
    return DATA
