"""Statements → a floor plan, in which every name is a number."""
