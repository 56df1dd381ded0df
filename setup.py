"""Builds the compiled core. GRAMGA_CHECKED=1 keeps bounds checks and assertions on."""

import os
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

CORE = Path("src/gramga/_core")
CHECKED = os.environ.get("GRAMGA_CHECKED") == "1"
X86 = sysconfig.get_platform().endswith("x86_64")


def extension(source: Path) -> Extension:
    flags = ["-O1", "-g"] if CHECKED else ["-O3", "-g0"]
    if X86 and source.stem.endswith("_avx2"):  # imported only after a check of the processor
        flags += ["-mavx2", "-mbmi", "-mbmi2", "-mpopcnt"]
    return Extension(
        ".".join(source.with_suffix("").parts[1:]),
        [str(source)],
        include_dirs=[str(CORE / "support")],
        depends=[str(CORE / "support" / "lanes.h")],
        define_macros=[("GRAMGA_CHECKED", str(int(CHECKED)))],
        # Without fused multiply-adds, a seed gives the same result on every processor.
        extra_compile_args=[*flags, "-ffp-contract=off", "-Wno-psabi"],
    )


setup(
    ext_modules=cythonize(
        [extension(source) for source in sorted(CORE.rglob("*.pyx"))],
        build_dir="build/checked" if CHECKED else "build/cython",
        include_path=["src"],
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}, "build": {"build_base": "build/checked"} if CHECKED else {}},
)
