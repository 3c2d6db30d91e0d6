import pytest


@pytest.fixture(scope="module")
def interpreted():
    """Whether Triton runs under its interpreter, at a hundred tokens a second, for want of a GPU."""
    torch = pytest.importorskip("torch")
    with pytest.MonkeyPatch.context() as patch:
        if not torch.cuda.is_available():
            patch.setenv("TRITON_INTERPRET", "1")  # Triton reads this as it is imported
        pytest.importorskip("triton")
        yield not torch.cuda.is_available()


@pytest.fixture(scope="module", params=["numba", "torch", "triton"])
def backend(request):
    if request.param == "torch":
        pytest.importorskip("torch")
    if request.param == "triton":
        request.getfixturevalue("interpreted")
    return request.param


@pytest.fixture(scope="module")
def slow(backend, request):
    return backend == "triton" and request.getfixturevalue("interpreted")
