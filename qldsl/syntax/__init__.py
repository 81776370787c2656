"""Text to typed statements, and back."""
