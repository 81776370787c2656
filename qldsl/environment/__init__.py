"""A world as a Gymnasium environment, alone or many at once."""
