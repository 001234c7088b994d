"""An audit on several cores gives what one core gives, wherever it is started from."""

import subprocess
import sys

import pytest

import symbounds as sb

SCRIPT = """
import sys, threading, symbounds as sb
from symbounds.auditing import workers
workers._SECONDS_BEFORE_WORKERS = 0
helped = threading.Event()

class Future(workers.Future):
    def set_result(self, result):
        '''This process waits until a worker has finished a task.'''
        if threading.current_thread() is not threading.main_thread():
            helped.set()
        assert helped.wait(100)
        super().set_result(result)

workers.Future = Future
print("started", *((f.line, f.label, f.uses, f.proof is not None) for f in sb.audit(sys.argv[1], jobs=2)))
"""


def test_workers_need_no_main_guard_and_keep_the_order(tmp_path):
    rows = [rf"\[ {k}a \le {k + 1}a^2 \le {k + 2 - k % 2 * 2}a^2 \]" for k in range(1, 6)]
    (draft := tmp_path / "paper.tex").write_text("\n".join([r"Let $a \ge 1$.", *rows]))
    (script := tmp_path / "script.py").write_text(SCRIPT)
    run = subprocess.run([sys.executable, script, draft], capture_output=True, text=True, timeout=120)
    alone = [(f.line, f.label, f.uses, f.proof is not None) for f in sb.audit(draft, jobs=1)]
    assert (run.stdout, run.stderr) == (" ".join(map(str, ["started", *alone])) + "\n", "")
    assert [label for _, label, *_ in alone[:4]] == ["proved", "refuted", "proved", "proved"]


@pytest.mark.parametrize("jobs", [0, -1, 1.5, True])
def test_a_bad_number_of_jobs(jobs):
    with pytest.raises(sb.SymboundsError, match="positive integer"):
        sb.audit(sb.Claim("1 < 2"), jobs=jobs)
