import shutil

import pytest

from search import Index
from tests.web.collection import build_collection, build_posed, build_real
from web.app import create_app
from web.server import Site


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    return tmp_path_factory.mktemp("photos")


@pytest.fixture(scope="session")
def built(tmp_path_factory, photos):
    folder = tmp_path_factory.mktemp("built")
    build_collection(folder, photos)
    return folder


@pytest.fixture(scope="package")
def posed_site(tmp_path_factory):
    build_posed(folder := tmp_path_factory.mktemp("posed"))
    with Site(folder, port=0) as site:
        yield site


@pytest.fixture(scope="package")
def real_site(tmp_path_factory):
    """Shared, so that the networks load once."""
    build_real(folder := tmp_path_factory.mktemp("real"), tmp_path_factory.mktemp("photographs"))
    with Site(folder, port=0) as site:
        yield site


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
    return _owner(stranger.application)


@pytest.fixture(scope="package")
def posed(posed_site):
    return _owner(create_app(posed_site.index, token="secret", host="127.0.0.1"))


def _owner(app):
    owner = app.test_client()
    owner.environ_base["HTTP_AUTHORIZATION"] = "Bearer secret"
    return owner
