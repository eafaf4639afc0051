"""The programs behind `scripts/benchmark`. docs/benchmarks.md gives their methods."""
