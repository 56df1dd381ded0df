from threading import Event

MAX_TABLE_BYTES: int
CHECKED: bool

class Cancelled(BaseException): ...

def stop_when(event: Event) -> None: ...
