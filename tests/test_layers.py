import re
from graphlib import TopologicalSorter
from pathlib import Path

import gramga

ROOT = Path(gramga.__file__).parent
IMPORT = re.compile(r"^\s*from gramga(?:\.(\w+)[\w.]* c?import| import ([a-z_]+))", re.MULTILINE)


def test_imports_point_one_way():
    """Between the package's top-level modules and folders, also for imports inside functions."""
    uses = {}
    for path in (*ROOT.rglob("*.py"), *ROOT.rglob("*.pyx")):
        layer = path.relative_to(ROOT).parts[0].removesuffix(".py")
        uses.setdefault(layer, set()).update({"".join(found) for found in IMPORT.findall(path.read_text())} - {layer})
    order = list(TopologicalSorter(uses).static_order())
    assert order.index("_core") < order.index("grammar") < order.index("search") < order.index("cli")
