"""How law is shown to people."""

from casekin.core.messages import LANGUAGES, Message
from casekin.core.records import Provision
from casekin.law import LegalSystem


def marked(provision: Provision, law: LegalSystem) -> str:
    """As its legal system writes it, with the date of its repeal if it has one."""
    written = {language: law.write_provision(provision, language) for language in LANGUAGES}
    day = law.repealed_on(provision.act, provision.version)
    return Message("repealed", law=written, day=day) if day else Message("worded", text=written)
