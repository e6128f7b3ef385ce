"""Build KenLM into the running Python's environment: python deploy/build_kenlm.py [ORDER]

It needs a C++ compiler. KenLM fixes its highest n-gram order when it is built (8 here by default),
and the C++ that it ships for its Python module is too old for Python 3.13, so that is made anew.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

KENLM, CYTHON = "kenlm==0.3.0", "cython>=3.1,<4"


def python(*arguments: str | Path, **environment: str) -> None:
    subprocess.run([sys.executable, "-m", *arguments], env=os.environ | environment, check=True)


def build(order: str, scratch: Path) -> None:
    python("pip", "download", "--quiet", "--no-deps", "--no-binary=kenlm", "-d", scratch, KENLM)
    shutil.unpack_archive(next(scratch.glob("kenlm-*.tar.gz")), scratch / "source")
    (source,) = (scratch / "source").iterdir()
    if sys.version_info >= (3, 13):
        tools = scratch / "tools"
        python("pip", "install", "--quiet", "--target", tools, CYTHON)
        python("cython", "--cplus", "-2", source / "python/kenlm.pyx", PYTHONPATH=str(tools))
    python("pip", "install", "--quiet", "--force-reinstall", source, MAX_ORDER=order)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        try:
            build(sys.argv[1] if len(sys.argv) > 1 else "8", Path(folder))
        except subprocess.CalledProcessError:
            sys.exit("KenLM was not built; only the cross-entropy system needs it.")
