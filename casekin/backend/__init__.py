"""Where a library's cases and indices live: in its folder, or in a cluster."""
