import pytest
from live_server import LiveServer


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with LiveServer(tmp_path_factory.mktemp("served")) as server:
        yield server
