"""A chain with no loop: a source, three stations and a sink."""
from measuring import MODELS, SHARED, Bench, instructions, line_rate, peak_mib, peer, simpy_line_rate

CUSTOMERS = 4_000_000
TRACING: dict[str, list[str]] = {"no trace": [], "traced": ["--trace", "/dev/null"]}


def customer_instructions(*options: object) -> float:
    """Loading and reporting are taken off."""
    short, long = (instructions(MODELS / "line.yaml", "--set", f"customers={count}", *options)
                   for count in (100_000, 300_000))
    return (long - short) / 200_000


def measure(bench: Bench) -> None:
    apart, shared, grouped, simpy, systemc = bench.medians(
        lambda: line_rate(CUSTOMERS),
        lambda: line_rate(CUSTOMERS, *SHARED),
        lambda: line_rate(CUSTOMERS, "--group", "all"),
        simpy_line_rate,
        lambda: peer("line_systemc", CUSTOMERS))
    bench.ratio("line, five processes", apart, "SimPy", simpy, "customers/s", at_least=20)
    bench.ratio("line, five processes", apart, "SystemC", systemc, "customers/s")
    bench.ratio("line, five processes, shared", shared, "SystemC", systemc, "customers/s", at_least=0.9)
    bench.ratio("line, --group all", grouped, "SystemC", systemc, "customers/s", at_least=1.4)
    bench.figure("the same, a customer", customer_instructions("--group", "all"), "instructions",
                 at_most=3000)
    for title, options in TRACING.items():
        short, long = (peak_mib(MODELS / "line.yaml", "--set", f"customers={count}", *options)
                       for count in (CUSTOMERS // 10, CUSTOMERS))
        bench.figure(f"line, largest process, {title}", long, "MiB", at_most=64)
        bench.ratio(f"line, ten times as long, {title}", long, "the memory", short, "MiB")
