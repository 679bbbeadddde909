"""Make one score of the signals, and rescore the best cases by reading each beside the query."""
