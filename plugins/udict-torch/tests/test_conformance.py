from udict.testing import BackendTests


class TestTorch(BackendTests):
    backend = "torch"
