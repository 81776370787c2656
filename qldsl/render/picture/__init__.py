"""Reports as SVG and DOT."""
