"""Train a transformer on a library, and tell whether it beats the model that it would replace."""
