"""Files, their texts, spans in them, and diagnostics."""
