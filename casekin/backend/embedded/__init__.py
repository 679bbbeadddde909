"""The backend that needs no server: SQLite tables, and arrays that are mapped from files."""
