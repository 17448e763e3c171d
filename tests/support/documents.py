"""Small files of real formats, made on the spot."""

from io import BytesIO

from openpyxl import Workbook
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def image(format="PNG", size=(40, 30), **options):
    Image.new("RGB", size, "red").save(saved := BytesIO(), format, **options)
    return saved.getvalue()


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := BytesIO())
    return saved.getvalue()


def pdf(*pages, password=None):
    """A page that is None is a scan."""
    writer = PdfWriter()
    for text in pages:
        if text is None:
            writer.append(BytesIO(image("PDF")))
            continue
        page, drawing = writer.add_blank_page(600, 200), DecodedStreamObject()
        font = _names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
        page[NameObject("/Resources")] = _names(Font=_names(F1=font))
        drawing.set_data(f"BT /F1 12 Tf 20 100 Td ({text}) Tj ET".encode())
        page.replace_contents(drawing)
    if password:
        writer.encrypt(password)
    writer.write(saved := BytesIO())
    return saved.getvalue()


def _names(**entries):
    return DictionaryObject(
        {
            NameObject(f"/{k}"): NameObject(v) if isinstance(v, str) else v
            for k, v in entries.items()
        }
    )
