"""A floor plan → one outcome table → the Model."""
