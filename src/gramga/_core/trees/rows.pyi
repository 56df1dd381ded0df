from collections.abc import Callable
from typing import Any

from gramga._core.trees.deriver import Deriver

class Role:
    def __init__(self, column: str, place: int, is_listed: bool, value: Any) -> None: ...

class Rows:
    def __init__(
        self,
        roles: list[Role | None],
        blank: dict[str, Any],
        readable: Callable[[Any], Any],
        join: Callable[[Any], Any] | None,
    ) -> None: ...
    def read(self, deriver: Deriver, strings: list[Any]) -> tuple[list[dict[str, Any]], list[int]]: ...

class Lines:
    def __init__(
        self, roles: list[Role | None], width: int, signs: str, marks: str, escaped: Callable[[str], str]
    ) -> None: ...
    def read(self, deriver: Deriver, strings: list[Any]) -> tuple[str, list[int]]: ...
