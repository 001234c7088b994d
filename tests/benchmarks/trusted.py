"""The size of the code that a verdict rests on, in lines of source with comments and blanks.

python tests/benchmarks/trusted.py
"""

from pathlib import Path

import symbounds

PARTS = {
    "terms, domains and functions": ["expr"],
    "reader": ["reading"],
    "ranges and the posing of a claim": [
        *(f"theory/{name}.py" for name in ("roles", "inputs", "checking", "demands")),
        "theory/laws",
    ],
    "kernel": ["kernel"],
    "deciding half of orders": ["orders/expansion", "orders/deciding", "orders/order.py"],
    "checking of a counterexample": ["prove/witness.py", "prove/laws/counterexamples.py"],
}


def lines(*names):
    paths = [Path(symbounds.__file__).parent / name for name in names]
    files = [file for path in paths for file in (path.rglob("*.py") if path.is_dir() else [path])]
    return sum(len(file.read_text(encoding="utf-8").splitlines()) for file in files)


if __name__ == "__main__":
    sizes = {part: lines(*names) for part, names in PARTS.items()}
    for part, size in (sizes | {"trusted": sum(sizes.values()), "whole package": lines(".")}).items():
        print(f"{size:7,}  {part}")
