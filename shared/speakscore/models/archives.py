"""A bundle's folder as one zip file, and back."""

import io
import re
import zipfile
import zlib
from pathlib import Path

from speakscore.models.bundle import BundleError, open_bundle

MAX_BYTES = 200 * 2**20
_FILE_NAME = re.compile(r"[\w-]{1,64}\.(json|md|safetensors)", re.ASCII)
_MAX_FILES = 32


def archive(folder: Path) -> bytes:
    """Zip a bundle's folder reproducibly: equal folders give equal bytes."""
    open_bundle(folder)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as zipped:
        for path in sorted(folder.iterdir()):
            if _FILE_NAME.fullmatch(path.name):
                zipped.writestr(zipfile.ZipInfo(path.name), path.read_bytes())
    return buffer.getvalue()


def extract(data: bytes, folder: Path) -> None:
    """Extract the files beside the manifest, whether the folder was zipped or only its content."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as zipped:
            manifests = [name for name in zipped.namelist() if name.split("/")[-1] == "manifest.json"]
            if len(manifests) != 1:
                raise BundleError(f"The archive must hold one manifest.json, and holds {len(manifests)}.")
            prefix = manifests[0].removesuffix("manifest.json")
            members = {
                name: member
                for member in zipped.infolist()
                if member.filename.startswith(prefix)
                and _FILE_NAME.fullmatch(name := member.filename.removeprefix(prefix))
            }
            if len(members) > _MAX_FILES or sum(m.file_size for m in members.values()) > MAX_BYTES:
                raise BundleError(f"A bundle has at most {_MAX_FILES} files and {MAX_BYTES // 2**20} MB.")
            for name, member in members.items():
                with zipped.open(member) as file:
                    (folder / name).write_bytes(file.read(member.file_size))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise BundleError(f"A bundle is sent as a zip file of its folder: {error}") from error
