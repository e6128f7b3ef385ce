"""Every timing in the manual: python -m benchmarks.speed DATA

Name parts after DATA to run only those: kernel, commands, large, memory, workers, archive. The part
`million` runs only when it is named, since it needs 20 GB of disk.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks import commands, kernel, large, scaling

PARTS = {
    "kernel": lambda data, folder: kernel.main(),
    "commands": commands.main,
    "large": large.main,
    "memory": scaling.memory,
    "workers": scaling.workers,
    "archive": scaling.archive,
}

if __name__ == "__main__":
    for part in sys.argv[2:] or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            (PARTS | {"million": scaling.million})[part](Path(sys.argv[1]), Path(folder))
