"""The learners. They see sampled steps alone."""
