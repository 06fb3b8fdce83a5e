"""Runs package.py on 1 to 4 ranks. Under `-m mpi4py`, a failure on one rank ends all."""

import os
import subprocess
import sys
from pathlib import Path

RUNS = {
    1: ["kinds_with_empty_ranks"],
    2: ["half_spectra"],
    3: ["layouts", "bad_plans", "bad_calls", "lifetimes"],
    4: ["kinds_with_empty_ranks"],
}

here = Path(__file__).parent
os.environ.update(RANKS_SECONDS="400", CLFFTX_DEVICE=os.environ.get("CLFFTX_TEST_DEVICE", ""))
for ranks, checks in RUNS.items():
    command = [here / "ranks.sh", str(ranks), sys.executable, "-m", "mpi4py", here / "package.py", *checks]
    subprocess.run(command, check=True)
