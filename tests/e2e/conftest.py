import pytest
import small_fmus


@pytest.fixture(scope="session")
def fmus(tmp_path_factory):
    """A folder with the FMUs of small_fmus."""
    folder = tmp_path_factory.mktemp("fmus")
    small_fmus.build(folder)
    return folder
