"""What `import qldsl` offers. This is the only layer that reads or writes files."""
