"""Reports for documents and slides."""
