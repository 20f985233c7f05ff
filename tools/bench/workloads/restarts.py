"""What the journal of --restarts costs the line."""
from measuring import MODELS, Bench, line_rate, peak_mib

CUSTOMERS = 2_000_000


def measure(bench: Bench) -> None:
    plain, protected = bench.medians(lambda: 1e9 / line_rate(CUSTOMERS),
                                     lambda: 1e9 / line_rate(CUSTOMERS, "--restarts", 1))
    bench.ratio("line, with --restarts", protected, "without", plain, "ns a customer", at_most=1.3)
    plain, protected = (peak_mib(MODELS / "line.yaml", "--set", f"customers={CUSTOMERS}",
                                 "--restarts", restarts)
                        for restarts in (0, 1))
    bench.ratio("line, largest process, with --restarts", protected, "without", plain, "MiB")
