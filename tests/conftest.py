import gc

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_configure(config):
    gc.set_threshold(50_000, 20, 20)
    # Hypothesis looks for the referrers of its generator, and does not find frozen ones.
    config.addinivalue_line("filterwarnings", "ignore:It looks like `register_random`")


@pytest.fixture(autouse=True, scope="module")
def freeze_surviving_objects():
    """Without this, full collections of the cached rulebooks take a large share of the run."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def isolate_environment(monkeypatch, tmp_path):
    """Hide the user's own campaigns and terminal settings from every test."""
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("TABLESIDE_HOME", str(tmp_path / "home"))
