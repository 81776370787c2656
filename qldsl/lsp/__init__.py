"""The language server. Only `server` and `wire` know the protocol, and only they need pygls."""
