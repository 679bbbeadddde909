"""The containers of Word and Excel files, and LibreOffice, which converts a binary Word file."""

import io
import os
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.ingest import worker
from casekin.ingest.files import HAS_PASSWORD, ZIP_ERRORS

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
ZIP_FILE = b"PK\x03\x04"

# The installers for Windows and macOS leave the PATH alone.
_INSTALLED_IN = (
    r"C:\Program Files\LibreOffice\program",
    r"C:\Program Files (x86)\LibreOffice\program",
    "/Applications/LibreOffice.app/Contents/MacOS",
)
# A document may run no macro, and reach no address that it links to. LibreOffice asks about a
# linked picture even where links are blocked, so it is left with no protocol but these.
_PROTOCOLS = {
    "file": "File",
    "vnd.sun.star.pkg": "Package",
    "vnd.sun.star.zip": "Package",
    "vnd.sun.star.expand": "Expand",
    "vnd.sun.star.tdoc": "TransientDocuments",
}
_PROVIDERS = "".join(
    f"""<node oor:name="{protocol}" oor:op="replace">
    <prop oor:name="ServiceName"><value>com.sun.star.ucb.{service}ContentProvider</value></prop>
    <prop oor:name="URLTemplate"><value>{protocol}</value></prop>
    <prop oor:name="Arguments"><value/></prop></node>"""
    for protocol, service in _PROTOCOLS.items()
)
_SETTINGS = f"""<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="DisableMacrosExecution"><value>true</value></prop>
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop></item>
<item oor:path="/org.openoffice.ucb.Configuration/ContentProviders/Local/SecondaryKeys">
<node oor:name="Office" oor:op="replace"><node oor:name="ProviderData">{_PROVIDERS}</node></node>
</item></oor:items>"""


def check_password(data: bytes) -> None:
    """Office wraps an encrypted file in the old binary container."""
    if data.startswith(COMPOUND_FILE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise InputError(HAS_PASSWORD)


@contextmanager
def open_office_zip(data: bytes) -> Iterator[zipfile.ZipFile]:
    """Damage may show only when a member is read."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
            allowance = min(limits.zip_allowance(len(data)), 4 * limits.FILE_BYTES)
            limits.check_expansion(size, allowance)
            yield archive
    except (*ZIP_ERRORS, OSError) as error:
        raise InputError(Message("file_damaged")) from error


def as_docx(data: bytes) -> bytes:
    """A binary `.doc`, or a `.wps`, which has the same format."""
    check_password(data)
    if "WordDocument".encode("utf-16-le") not in data:
        raise InputError(Message("not_binary_word"))
    places = os.pathsep.join([*os.get_exec_path(), *_INSTALLED_IN])
    if not (program := shutil.which("soffice", path=places)):
        raise InputError(Message("needs_libreoffice"))
    worker.extend(limits.LIBREOFFICE_SECONDS)
    scratch = worker.scratch_folder()
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        # With a profile of its own, it does not hand the job to a LibreOffice that is open.
        folder, profile = Path(name), Path(scratch or name, "profile")
        (profile / "user").mkdir(parents=True, exist_ok=True)
        (profile / "user/registrymodifications.xcu").write_text(_SETTINGS, "utf-8")
        (folder / "in.doc").write_bytes(data)
        options = ["--headless", "--norestore", "--infilter=MS Word 97", "--convert-to", "docx"]
        subprocess.run(
            [program, f"-env:UserInstallation={profile.as_uri()}", *options, "in.doc"],
            cwd=folder,
            env=os.environ | dict.fromkeys(("TMPDIR", "TMP", "TEMP"), name),
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if not (folder / "in.docx").exists():
            raise InputError(Message("not_converted"))
        return (folder / "in.docx").read_bytes()
