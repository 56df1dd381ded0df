import re
from pathlib import Path

import gramga

ROOT = Path(gramga.__file__).parent
IMPORT = re.compile(r"^( *)from gramga\.(\w+)[\w.]* c?import", re.MULTILINE)
LAYERS = [
    "errors",
    "_support _core",
    "rules",
    "examples",
    "grammar",
    "notations parsing",
    "teachers results extraction fuzzing background",
    "appraisal oracle search",
    "counts",
    "learner genetic",
    "running",
    "learning",
    "experiments sklearn hypothesis report",
    "cli",
    "__init__ __main__",
]
LEVEL = {part: level for level, layer in enumerate(LAYERS) for part in layer.split()}


def test_imports_point_one_way():
    """Also imports inside functions. Only the methods of `Grammar` reach up, to the code that does their work."""
    upward = set()
    for path in (*ROOT.rglob("*.py"), *ROOT.rglob("*.pyx")):
        module = path.relative_to(ROOT)
        level = LEVEL[module.parts[0].removesuffix(".py")]
        found = IMPORT.findall(path.read_text())
        upward |= {(str(module), used, bool(indent)) for indent, used in found if LEVEL[used] > level}
    assert upward == {("grammar/__init__.py", used, True) for used in ("notations", "parsing", "extraction", "fuzzing")}
