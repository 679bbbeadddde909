"""Download public data from its publisher into a new folder, whole or not at all."""

import http.client
import re
import shutil
import tempfile
import urllib.request
import zipfile
from pathlib import Path, PurePosixPath

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.records import Progress, silent
from casekin.ingest.files import ZIP_ERRORS, entry_name

ADDRESSES = {
    "lecard": "https://github.com/myx666/LeCaRD/archive/refs/heads/main.zip",
    "cail-scm": "https://cail.oss-cn-qingdao.aliyuncs.com/cail2019/CAIL2019-SCM.zip",
    "laws-zh": "https://github.com/LawRefBook/Laws/archive/refs/heads/master.zip",
    "laws-official": "https://github.com/lawtext/laws/archive/refs/heads/main.zip",
}
# The entries to keep of a repository that holds more than law; the group is the path to give each.
# Both keep their acts in folders with Chinese names, and their scripts and web sites elsewhere.
_KEPT = {
    # Not 案例 (cases) or 其他 (guides), which quote articles; nor DLC, the local regulations.
    "laws-zh": re.compile(r"[^/]+/((?!案例/|其他/)[一-鿿]+/.+\.md)"),
    # Of the appendix, only the minutes (纪要) of the Supreme People's Court's conferences.
    "laws-official": re.compile(r"[^/]+/content/((?:[一-鿿]+/[^_]|appendix/.*纪要).*\.md)"),
}
_TIMEOUT_SECONDS = 60


def fetch(name: str, folder: Path, url: str | None = None, progress: Progress = silent) -> None:
    """`url` is a mirror of the same zip."""
    if name not in ADDRESSES:
        raise InputError(
            f"there is nothing called {name!r} to fetch; choose from {', '.join(ADDRESSES)}"
        )
    url = url or ADDRESSES[name]
    if not url.lower().startswith(("http://", "https://")):
        raise InputError(f"{url} is not an http or https address")
    if folder.exists():
        raise InputError(f"{folder} exists already; remove it, or choose another with --to")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Beside the target, so that the last step is a rename.
        with tempfile.TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent) as scratch:
            archive, content = Path(scratch, "download"), Path(scratch, "content")
            _download(url, archive, progress)
            progress("Unpacking", 0, None)
            allowance = limits.zip_allowance(archive.stat().st_size)
            allowance -= _unpack(archive, content, allowance, _KEPT.get(name))
            if not content.exists():
                raise InputError(f"{url} holds none of the files of {name}; give another --url")
            for inner in list(content.rglob("*.zip")):  # LeCaRD's candidates
                allowance -= _unpack(inner, inner.parent, allowance)
                inner.unlink()
            entries = list(content.iterdir())
            is_wrapped = name not in _KEPT and len(entries) == 1 and entries[0].is_dir()
            (entries[0] if is_wrapped else content).rename(folder)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise InputError(
            f"{url} could not be fetched ({error}); try again, or give --url"
        ) from error
    except ZIP_ERRORS as error:
        raise InputError(
            f"{url} did not send a whole zip ({error}); try again, or give --url"
        ) from error


def _download(url: str, file: Path, progress: Progress) -> None:
    with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as reply, file.open("wb") as out:
        total = int(reply.headers.get("Content-Length", 0))
        while chunk := reply.read(limits.MB):
            out.write(chunk)
            limits.check_bytes(max(total, out.tell()), limits.STREAM_BYTES, "the_download")
            progress("Downloading (MB)", out.tell() // limits.MB, total // limits.MB or None)
        if out.tell() < total:
            raise OSError(f"the connection closed after {out.tell():,} of {total:,} bytes")


def _unpack(file: Path, folder: Path, allowance: int, kept: re.Pattern[str] | None = None) -> int:
    with zipfile.ZipFile(file) as archive:
        named = [(entry_name(entry), entry) for entry in archive.infolist()]
        if kept:
            named = [(found[1], entry) for path, entry in named if (found := kept.fullmatch(path))]
        size = sum(entry.file_size for _, entry in named)
        limits.check_expansion(size, allowance)
        for path, entry in named:
            name = PurePosixPath(path)
            target = folder.joinpath(*name.parts)
            if not target.resolve().is_relative_to(folder.resolve()):
                raise InputError(f"the zip would write {str(name)!r} outside its folder")
            if not entry.filename.endswith("/") and "__MACOSX" not in name.parts:
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(entry) as packed, target.open("wb") as out:
                    shutil.copyfileobj(packed, out)
    return size
