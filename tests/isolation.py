"""No test uses the user's cache, or looks up any host but this machine unless it asks for `hub`."""

import socket
from contextlib import contextmanager

import pytest

_resolve = socket.getaddrinfo


def _loopback_only(host, *arguments, **options):
    assert host in ("127.0.0.1", "localhost", "::1"), f"a test tried to reach {host}"
    return _resolve(host, *arguments, **options)


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TAXOREL_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        patch.setattr(socket, "getaddrinfo", _loopback_only)
        yield


@contextmanager
def reaching_the_hub():
    """Lifts the guard, as the Hugging Face hub redirects to hosts that vary. Skips if offline."""
    try:
        _resolve("huggingface.co", 443)
    except OSError:
        pytest.skip("the Hugging Face hub cannot be reached")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", _resolve)
        yield


@pytest.fixture
def hub():
    """For a test that means to download a model. A wider fixture uses `reaching_the_hub`."""
    with reaching_the_hub():
        yield
