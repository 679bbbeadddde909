import docx


def text_of(path):
    """A Word file's paragraphs and cells, in their order."""
    with open(path, "rb") as file:
        return "\n".join(p.text for p in docx.Document(file).element.body.xpath("//w:p"))
