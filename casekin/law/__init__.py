"""What each legal system knows. Everything else in casekin reaches it through `LegalSystem`."""

from functools import cache

from casekin.core.errors import InputError, LibraryError
from casekin.core.messages import Message
from casekin.law.system import (
    Elements,
    Forum,
    FusionWeights,
    Judgments,
    LegalSystem,
    Legislation,
    Script,
    Subjects,
)

JURISDICTIONS = ("china", "india")


@cache
def legal_system(jurisdiction: str | None) -> LegalSystem:
    """China's where no text has told. Each is slow to import, and so waits until it is needed."""
    if jurisdiction in ("china", None):
        from casekin.law import china

        return china
    if jurisdiction == "india":
        from casekin.law import india

        return india
    raise LibraryError(Message("unknown_jurisdiction", name=jurisdiction))


def jurisdiction_of(text: str) -> str | None:
    return next((name for name in JURISDICTIONS if legal_system(name).recognises(text)), None)


def check_jurisdiction(text: str, law: LegalSystem) -> None:
    if not law.recognises(text) and (other := jurisdiction_of(text)):
        names = (Message(f"law_of_{name}") for name in (other, law.JURISDICTION))
        raise InputError(Message("other_jurisdiction", found=next(names), own=next(names)))
