"""A reMarkable notebook (`.rmdoc`): a zip archive of pages, with a list that gives their order."""

from collections.abc import Iterator
from typing import Any

from sketchsql.errors import SketchError
from sketchsql.formats import layouts, remarkable
from sketchsql.formats.archives import Archive
from sketchsql.formats.drawing import Drawing, Reading


def read(archive: Archive, contents: str, reading: Reading) -> Iterator[Drawing]:
    with layouts.written_by("reMarkable", "the list of pages"):
        ids = _page_ids(layouts.parse_json(archive.read(contents)))
    folder = contents.removesuffix(".content")
    for number, page_id in enumerate(ids, 1):
        # A page that was never written on has no file. Early notebooks name their files by number.
        names = [name for stem in (page_id, number - 1) if (name := f"{folder}/{stem}.rm") in archive.names]
        if names:
            data = archive.read(names[0])
            try:
                yield remarkable.page(data, reading).drawing("page", number, key=page_id)
            except SketchError as error:
                reading.on_fault(f"page {number}: {error}")


def _page_ids(contents: Any) -> list[str]:
    if "cPages" not in contents:
        return list(dict.fromkeys(map(str, contents["pages"] or ())))
    pages = [page for page in contents["cPages"]["pages"] if not page.get("deleted", {}).get("value")]
    pages.sort(key=lambda page: page.get("idx", {}).get("value", ""))
    return list(dict.fromkeys(str(page["id"]) for page in pages))
