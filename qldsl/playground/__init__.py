"""All that the playground does, less its page: a text goes in, and what to show comes out."""
