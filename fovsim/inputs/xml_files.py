"""XML files, read without entities or namespaces."""

from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from fovsim.inputs.errors import InputError

MAX_DEPTH = 100
MAX_ELEMENTS = 500_000


def read_xml(path: Path, kind: str) -> Element:
    """Tags keep their prefixes as written, since robot descriptions often leave them undeclared."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    depth = count = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, count
        depth, count = depth + 1, count + 1
        if depth > MAX_DEPTH or count > MAX_ELEMENTS:
            raise InputError(f"{path}: over {MAX_ELEMENTS} elements or {MAX_DEPTH} levels. Simplify it.")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse(*_: object) -> None:
        raise InputError(f"{path}: has definitions in its <!DOCTYPE>, which are not read. Remove them.")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.buffer_text = builder.data, True
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    data = path.read_bytes().lstrip()
    try:
        parser.Parse(data if b"\0" in data[:4] else data.rstrip(b"\0"), True)  # padding, unless UTF-16
    except InputError:
        raise
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise InputError(f"{path}: not a valid {kind} ({error}). Mend it, and save it as UTF-8.") from None
    return builder.close()
