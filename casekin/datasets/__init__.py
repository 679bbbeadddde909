"""Public data to download, and the demo."""
