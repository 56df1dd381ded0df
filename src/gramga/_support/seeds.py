"""Every random draw comes from one seed, never from global state."""

import os

import numpy as np

from gramga.errors import whole_number


def choose_seed(seed: int | None) -> int:
    """The checked seed, or a fresh one that a run can report so that it can be repeated."""
    return int.from_bytes(os.urandom(4)) if seed is None else whole_number("seed", seed)


def stream_seed(rng: "np.random.Generator") -> int:
    """A seed for the core, which derives a stream from it for each unit of work."""
    return rng.bit_generator.random_raw()
