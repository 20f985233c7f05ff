"""Measures each workload beside its peer. docs/performance.md gives the method."""
import argparse
import importlib
import sys

from measuring import HERE, Bench


def main() -> int:
    known = sorted(path.stem for path in (HERE / "workloads").glob("[a-z]*.py"))
    parser = argparse.ArgumentParser(prog="tools/dev bench", description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=f"any of {', '.join(known)}")
    parser.add_argument("--rounds", type=int, default=5, help="runs of each, whose median counts (default 5)")
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(known):
        parser.error(f"there is no workload {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    bench = Bench(max(options.rounds, 1))
    for name in options.workloads or known:
        importlib.import_module(f"workloads.{name}").measure(bench)
        print()
    print(f"Targets missed: {bench.missed}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
