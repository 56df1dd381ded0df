from gramga._core.search.trial import Trial

class Chain:
    def price(self, trial: Trial, grammar: bytes) -> float: ...
    def advance(
        self,
        trial: Trial,
        grammar: bytes,
        donor: bytes,
        rates: tuple[float, float, float],
        temperature: float,
        work: int,
        seed: int,
    ) -> tuple[bytes, float, bytes, float, int]: ...
    def mutant(self, grammar: bytes, terminals: int, seed: int) -> tuple[bytes, bool, bool] | None: ...

def normal_form(code: bytes) -> bytes | None: ...
