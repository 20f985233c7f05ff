"""A chain with no loop: a source, three stations and a sink."""
from measuring import MODELS, Bench, aggsim, line_rate, peer, simpy_line_rate

CUSTOMERS = 2_000_000
TRACING: dict[str, list[str]] = {"no trace": [], "traced": ["--trace", "/dev/null"]}


def measure(bench: Bench) -> None:
    apart, grouped, simpy, systemc = bench.medians(
        lambda: line_rate(CUSTOMERS),
        lambda: line_rate(CUSTOMERS, "--group", "all"),
        simpy_line_rate,
        lambda: peer("line_systemc", CUSTOMERS))
    bench.ratio("line, five processes", apart, "SimPy", simpy, "customers/s", at_least=20)
    bench.ratio("line, five processes", apart, "SystemC", systemc, "customers/s")
    bench.ratio("line, --group all", grouped, "SystemC", systemc, "customers/s", at_least=0.7)
    for title, options in TRACING.items():
        short, long = (aggsim(MODELS / "line.yaml", "--set", f"customers={count}", *options).peak_mib
                       for count in (CUSTOMERS // 10, CUSTOMERS))
        bench.figure(f"line, largest process, {title}", long, "MiB", at_most=64)
        bench.ratio(f"line, ten times as long, {title}", long, "the memory", short, "MiB")
