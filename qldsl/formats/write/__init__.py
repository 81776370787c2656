"""A Model, written for other tools."""
