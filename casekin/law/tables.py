"""Read the tables that a legal system's package carries."""

from importlib.resources import files


def table_lines(package: str, name: str) -> list[str]:
    """The lines that are neither blank nor a comment, with their indentation."""
    lines = files(package).joinpath(name).read_text("utf-8").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]
