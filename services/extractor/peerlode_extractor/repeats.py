"""A file's second record with one key would replace its first."""

from collections.abc import Iterator
from dataclasses import replace

from peerlode_extractor import identifiers
from peerlode_extractor.entries import Fault
from peerlode_extractor.reading import Item
from peerlode_extractor.records import Found

MOST_KEYS_KEPT = 500_000  # beyond them, a repeat is a newer version, as it is in an archive's later file


def without_repeats(items: Iterator[Item]) -> Iterator[Item]:
    """A repeat is skipped. But where a database gave one id to two papers, the second is kept without it."""
    seen: dict[tuple[str, str], tuple[int, int]] = {}
    file = ""
    for item in items:
        if isinstance(item, Found):
            if item.file != file or len(seen) > MOST_KEYS_KEPT:
                seen, file = {}, item.file
            title = hash(item.fields["title"].casefold())
            earlier = seen.get((item.namespace, item.key))
            if earlier and earlier[1] != title and "id" in item.fields and item.namespace != identifiers.NATIVE:
                cause = f"the id {item.fields['id']!r} was left out: another paper has it, at line {earlier[0]}"
                yield Fault(item.line, cause, skipped=False, file=file)
                item = replace(item, fields={key: value for key, value in item.fields.items() if key != "id"})
                earlier = seen.get((item.namespace, item.key))
            if earlier:
                what = f"the id {item.fields['id']!r}" if "id" in item.fields else "the paper"
                yield Fault(item.line, f"it repeats {what} of line {earlier[0]}", file=file)
                continue
            seen[item.namespace, item.key] = item.line, title
        yield item
