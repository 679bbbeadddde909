"""From a query to hits, with their passages and reasons."""
