"""What only a whole model shows: errors, warnings and false expectations."""
