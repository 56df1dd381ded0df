from gramga._core.sources import Packed

def sample(
    grammar: Packed, count: int, shortest: int, longest: int, seed: int
) -> list[tuple[str, ...]] | None: ...
