"""Parses XML without a document type, so that no entity is expanded and nothing is fetched."""

from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from tableside.saves.formats.document_reader import InvalidFileError


class _DoctypeRejectingBuilder(TreeBuilder):
    def doctype(self, name: str, public_id: str, system_id: str) -> None:
        raise ValueError("it has a DOCTYPE")


def parse_xml(content: bytes, path: str) -> Element:
    parser = XMLParser(target=_DoctypeRejectingBuilder())
    try:
        parser.feed(content)
        root: Element = parser.close()
    except (ParseError, ValueError, LookupError) as error:
        reason = f"It is incomplete or not valid XML ({str(error)[:80]}). Save it again from the program that made it."
        raise InvalidFileError(path, reason) from None
    return root
