"""Searches over compressed rows, which ask only what is possible and never what it pays."""
