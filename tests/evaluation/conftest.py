from tests.transfer.conftest import run  # noqa: F401
