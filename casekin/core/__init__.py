"""The types, errors and limits that every part shares."""
