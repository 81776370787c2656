"""Runs the engine, and judges what it finds: paths, verdicts, expectations and loops."""
