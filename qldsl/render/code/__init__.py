"""A policy as source code, to run on a robot."""
