"""A library's models, the building of its index, and snapshots of both."""
