"""Worlds inside documents: one fence, and a thin adapter for each tool that shows or tests it."""
