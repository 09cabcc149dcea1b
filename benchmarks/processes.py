"""Timing a whole process, with its peak memory."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

TAXOREL = (sys.executable, "-m", "taxorel_tf")
INTERFACES = (sys.executable, Path(__file__).with_name("interfaces.py"))
PEER = Path(__file__).parent / "peers/sentence_encoder.py"


class Run(NamedTuple):
    seconds: float
    peak_mb: float
    output: str

    @property
    def reported(self) -> dict[str, float]:
        """The JSON that the process printed last."""
        return json.loads([line for line in self.output.splitlines() if line[:1] == "{"][-1])


def timed(*command: object, environment: Mapping[str, object] = {}) -> Run:
    """Run a command to its end; `output` has its standard output and error together."""
    # A child starts with its parent's peak memory, so a small process stands in between.
    done = subprocess.run(
        [sys.executable, __file__, *map(str, command)],
        capture_output=True,
        text=True,
        env=os.environ | {name: str(value) for name, value in environment.items()},
    )
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    return Run(*json.loads(done.stdout), done.stderr)


if __name__ == "__main__":
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=sys.stderr).pid, 0)
    print(json.dumps([time.perf_counter() - started, usage.ru_maxrss / 1024]))
    sys.exit(bool(status))
