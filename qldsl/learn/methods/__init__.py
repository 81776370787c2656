"""A file for each method. Equations and sections are Sutton and Barto's, second edition."""
