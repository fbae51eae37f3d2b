"""Named curves and formulas, for truth and for speed: python -m benchmarks.curves [--quick]"""
