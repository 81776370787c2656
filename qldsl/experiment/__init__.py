"""A run and its grade: causes, trials, traces and history."""
