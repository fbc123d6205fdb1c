"""Benchmarks, perturbation tests and faithfulness."""
