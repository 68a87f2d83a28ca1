"""The installed package as a wheel again, with no build tool and no checkout."""

import hashlib
import io
import re
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from gridlab.course.folder import CHECKS_FOLDER, INSTALLED, MATERIAL, PACKAGE

_NEEDED_BY_THE_KIT = re.compile(rb"Requires-Dist: (?:landlockpy|pyseccomp).*\n")
_TAGS = "Wheel-Version: 1.0\nGenerator: gridlab\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def build_wheel(*, with_the_kit: bool = False) -> tuple[str, bytes]:
    """Return its file name and content. Of the course it has only the open checks."""
    installed = metadata.distribution("gridlab")
    info = f"gridlab-{installed.version}.dist-info"
    packages = [PACKAGE, Path(__file__).parent] if with_the_kit else [PACKAGE]
    own = (path for package in packages for path in package.rglob("*") if path.is_file())
    sources = {path: path for path in own if path.suffix != ".pyc" and INSTALLED not in path.parents}
    for path in MATERIAL.glob(f"{CHECKS_FOLDER}/*.py"):
        sources[INSTALLED / path.relative_to(MATERIAL)] = path
    files = {at.relative_to(PACKAGE.parent).as_posix(): sources[at].read_bytes() for at in sorted(sources)}
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    if not with_the_kit:
        files[f"{info}/METADATA"] = _NEEDED_BY_THE_KIT.sub(b"", files[f"{info}/METADATA"])
    files[f"{info}/WHEEL"] = _TAGS.encode()
    lines = (
        f"{name},sha256={urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip('=')},{len(data)}\n"
        for name, data in files.items()
    )
    files[f"{info}/RECORD"] = f"{''.join(lines)}{info}/RECORD,,\n".encode()
    return f"gridlab-{installed.version}-py3-none-any.whl", zipped(files)


def zipped(files: Mapping[str, bytes]) -> bytes:
    """The same files always give the same bytes. Scripts stay executable."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, 9)
    return buffer.getvalue()
