"""A file for each implementation, named after it. Each is also what its repro scripts print."""
