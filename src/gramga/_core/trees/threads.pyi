from gramga._core.trees.program import Program

class Threads:
    def __init__(self, program: Program, has_costs: bool) -> None: ...
