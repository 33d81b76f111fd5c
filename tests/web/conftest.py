import shutil

import pytest

from search import Index
from tests.web.collection import build_collection
from web.app import create_app


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    return tmp_path_factory.mktemp("photos")


@pytest.fixture(scope="session")
def built(tmp_path_factory, photos):
    folder = tmp_path_factory.mktemp("built")
    build_collection(folder, photos)
    return folder


@pytest.fixture
def folder(built, tmp_path):
    """The collection's index, for this test alone."""
    return shutil.copytree(built, tmp_path / "index")


@pytest.fixture
def index(folder):
    with Index(folder, outside_files=False) as index:
        yield index


@pytest.fixture
def stranger(index):
    return create_app(index, token="secret", host="127.0.0.1").test_client()


@pytest.fixture
def client(stranger):
    owner = stranger.application.test_client()
    owner.environ_base["HTTP_AUTHORIZATION"] = "Bearer secret"
    return owner
