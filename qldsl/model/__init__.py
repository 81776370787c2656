"""The compiled world: arrays, and what is needed to name and draw them."""
