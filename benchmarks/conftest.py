import gc

import pytest


def pytest_configure(config):
    config.option.benchmark_columns = ["min", "median", "rounds"]
    config.option.benchmark_sort = "min"


@pytest.fixture
def timed(benchmark):
    """Times `call(*setup())` in a group of contestants, and returns its last result."""

    def run(group, call, setup=tuple, rounds=5):
        benchmark.group = group
        gc.freeze()  # or a contestant would pay for sweeping the other libraries' objects
        return benchmark.pedantic(call, setup=lambda: (setup(), {}), rounds=rounds)

    return run
