"""What the commands need of a terminal: options, streams and layouts."""
