"""A module for each workload, with a function measure(bench)."""
