"""The exact solver and the learners. A learner sees sampled steps alone."""
