from gramga._core.learner.working_set import WorkingSet

class Chain:
    def price(self, working_set: WorkingSet, grammar: bytes) -> float: ...
    def advance(
        self,
        working_set: WorkingSet,
        grammar: bytes,
        donor: bytes,
        rates: tuple[float, float, float],
        temperature: float,
        work: int,
        seed: int,
    ) -> tuple[bytes, float, bytes, float, int]: ...
    def neighbours(
        self,
        working_set: WorkingSet,
        grammar: bytes,
        donor: bytes,
        rates: tuple[float, float, float],
        slack: float,
        count: int,
        seed: int,
    ) -> tuple[list[bytes], int, int]: ...
    def mutant(self, grammar: bytes, terminals: int, seed: int) -> tuple[bytes, bool, bool] | None: ...

def normal_form(code: bytes) -> bytes | None: ...
def is_candidate(code: bytes) -> bool: ...
