"""The errors that casekin raises. Each message names the value, the cause and what to do next."""


class CasekinError(Exception):
    """The base of every error that casekin raises on purpose."""


class InputError(CasekinError):
    """A file, query, case id or setting that cannot be used."""


class UnknownCaseError(InputError):
    """An id that no case of the library has."""


class AmbiguousCaseError(InputError):
    """A case number that several cases have."""


class UnknownProvisionError(InputError):
    """A name that is no provision's."""


class LibraryError(CasekinError):
    """A library that is missing, busy, unwritable, damaged or from a newer casekin."""


class NoMemoryError(CasekinError):
    """A model that does not fit its device."""


class NoRerankerError(LibraryError):
    """Reranking was asked of a library that has no reranker."""
