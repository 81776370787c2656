"""Exact values: of the optimum, and of any policy."""
