"""Other tools' formats. A reader gives statements, and an exporter takes the Model."""
