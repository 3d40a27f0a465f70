"""Prints one table of ratios. Name groups to run only those: `python benches/run.py census`."""

import importlib
import sys
from pathlib import Path


def main() -> None:
    groups = sys.argv[1:] or sorted(
        path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
    )
    print("| Job | Against | gpscape | Other | Ratio | Goal |\n| --- | --- | --- | --- | --- | --- |")
    for group in groups:
        for row in importlib.import_module(f"bench_{group}").rows():
            ratio = row.against / row.ours
            costs = " | ".join(f"{float(f'{cost:.3g}'):g} {row.unit}" for cost in (row.ours, row.against))
            goal = f"{float(f'{row.goal:.2g}'):g}" + ("" if ratio >= row.goal else ", missed")
            print(f"| {row.job} | {row.rival} | {costs} | {float(f'{ratio:.3g}'):g} | {goal} |", flush=True)


if __name__ == "__main__":
    main()
