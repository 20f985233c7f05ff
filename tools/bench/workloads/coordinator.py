"""How much the coordinator can route with one core to itself, from the processor time of all its threads."""
from measuring import MODELS, Bench, Timed, aggsim, show

LINKS: dict[str, list[str]] = {"encrypted TCP": ["--listen", "127.0.0.1:0"], "local ZeroMQ": []}
SIGNALS = 8_000_000
REPORTS = 60_000


def signals(run: Timed) -> int:
    return sum(figures["count"] for name, figures in run.results["statistics"].items()
               if name.endswith(".arrived"))


def reports(run: Timed) -> int:
    return int(run.results["work"]["round_trips"])


def rates(hosts: int, options: list[str]) -> list[float]:
    """Signals a second on a chain, and reports on a ring and in lockstep. The hosts' start is taken off."""
    def run(model: str, size: int, until: int) -> Timed:
        return aggsim(MODELS / model, "--set", f"size={size}", "--until", until, *options)

    start = run("ring.yaml", hosts - 1, 1)
    chain = run("chain.yaml", hosts - 2, SIGNALS // hosts)
    loops = run("ring.yaml", hosts - 1, REPORTS), run("lockstep.yaml", hosts, REPORTS // hosts)
    return [signals(chain) / (chain.own_seconds - start.own_seconds),
            *((reports(one) - reports(start)) / (one.own_seconds - start.own_seconds) for one in loops)]


def measure(bench: Bench) -> None:
    for title, options in LINKS.items():
        for hosts in 10, 100, 1000:
            chain, ring, lockstep = map(show, rates(hosts, options))
            bench.note(f"{hosts:,} hosts, {title}",
                       f"{chain} signals/s on a chain; {ring} reports/s on a ring, {lockstep} in lockstep")
