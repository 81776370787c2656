"""Statements → a floor plan → one outcome table → the Model."""
