"""What openpyxl and mammoth leave out is never left out without a word."""

import io
import zipfile

import docx
import openpyxl
import pytest

from findout import FindoutError
from findout.lab.table.reader import read_table


def rewritten(content, part, old, new):
    out = io.BytesIO()
    with zipfile.ZipFile(content) as source, zipfile.ZipFile(out, "w") as copy:
        assert old in source.read(part)
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new if name == part else old))
    return out


def workbook(kind, value, *, calculated):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in (["height", "double"], [1, 2], [2, 99]):
        book.active.append(row)
    book.calculation.fullCalcOnLoad = not calculated
    book.save(out)
    formula = f't="{kind}"><f>A3*2</f><v>{value}</v>'.encode()
    return rewritten(out, "xl/worksheets/sheet1.xml", b't="n"><v>99</v>', formula).getvalue()


@pytest.mark.parametrize("value", ["", "0"], ids=["as openpyxl writes", "as XlsxWriter writes"])
def test_a_formula_that_was_never_calculated_is_named(project, value):
    path = project.write("tides.xlsx", workbook("n", value, calculated=False))
    with pytest.raises(FindoutError, match="row 3: 'double' is a formula with no saved result"):
        read_table(path, ["double"])
    assert len(read_table(path, ["height"]).rows) == 2
    assert "No result is saved for 1 formula" in project.workspace.ingest(path).sources[0].notes[0]


@pytest.mark.parametrize(("kind", "value", "read"), [("n", "0", 0), ("str", "", "")])
def test_a_saved_result_of_zero_or_nothing_stands(project, kind, value, read):
    path = project.write("tides.xlsx", workbook(kind, value, calculated=True))
    assert read_table(path, ["double"]).rows[1].cell(1) == read


def test_a_document_that_is_embedded_in_a_docx_is_said_to_be_unread(project):
    document, out = docx.Document(), io.BytesIO()
    document.add_paragraph("The tide rose.")
    document.save(out)
    content = rewritten(out, "word/document.xml", b"<w:sectPr", b"<w:altChunk/><w:sectPr")
    source = project.workspace.ingest(project.write("a.docx", content.getvalue())).sources[0]
    assert "embedded documents" in source.notes[0]


def test_a_percentage_is_quoted_as_the_sheet_shows_it(project):
    book = openpyxl.Workbook()
    book.active.append(["Churn", 0.07, 0.125, 12, 0.5])
    for cell, shown in zip("BCD", ("0%", "0.0%", '0"%"'), strict=True):
        book.active[f"{cell}1"].number_format = shown
    book.save(project.folder / "churn.xlsx")
    source = project.workspace.ingest("churn.xlsx").sources[0]
    assert project.workspace.source(source.id).text.endswith("Churn | 7% | 12.5% | 12 | 0.5")


def test_a_fields_value_and_text_with_a_direction_are_read(project):
    document, out = docx.Document(), io.BytesIO()
    document.add_paragraph("Table")
    document.save(out)
    runs = (
        b'<w:r><w:ptab w:leader="none"/></w:r>'
        b'<w:fldSimple w:instr="IF 2 > 1"><w:r><w:t>3</w:t><w:cr/></w:r></w:fldSimple>'
        b'<w:dir w:val="rtl"><w:r><w:t>Tides</w:t></w:r></w:dir>'
        b"<w:r><w:ruby/></w:r></w:p>"
    )
    content = rewritten(out, "word/document.xml", b"</w:p>", runs)
    source = project.workspace.ingest(project.write("a.docx", content.getvalue())).sources[0]
    assert project.workspace.source(source.id).text.split() == ["Table", "3", "Tides"]
    assert "phonetic guides" in source.notes[0]


def test_a_carriage_return_as_excel_saves_it_is_white_space(project):
    book = openpyxl.Workbook()
    book.active.append(["High_x000D_\ntide", "pos_x0041_"])
    book.save(project.folder / "tides.xlsx")
    source = project.workspace.ingest("tides.xlsx").sources[0]
    assert project.workspace.source(source.id).text.endswith("High tide | pos_x0041_")


def test_a_strict_workbook_is_not_taken_for_an_empty_one(project):
    usual = b"schemas.openxmlformats.org/officeDocument/2006/relationships"
    strict = b"purl.oclc.org/ooxml/officeDocument/relationships"
    saved = io.BytesIO(workbook("n", "4", calculated=True))
    path = project.write("a.xlsx", rewritten(saved, "xl/workbook.xml", usual, strict).getvalue())
    with pytest.raises(FindoutError, match="Strict Open XML"):
        read_table(path, ["height"])


def test_lists_have_the_numbers_that_word_shows(project):
    document, out = docx.Document(), io.BytesIO()

    def add(text, number, level=0):
        listed = document.add_paragraph(text)._p.get_or_add_pPr().get_or_add_numPr()
        listed.get_or_add_ilvl().val, listed.get_or_add_numId().val = level, number

    add("Scope", 90)
    add("Tides", 90, 1)
    add("Waves", 90, 1)
    document.add_paragraph("Aside")
    add("Terms", 90)
    add("Ebb", 90, 1)
    add("Annex", 91)
    add("Index", 91)
    for text, style in (("Mix", "Number"), ("Bake", "Number"), ("Salt", "Bullet")):
        document.add_paragraph(text, f"List {style}")
    document.save(out)
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for at, start, form, text in ((0, 3, "upperRoman", "%1."), (1, 1, "lowerLetter", "%1(%2)"))
    )
    lists = (
        f'<w:abstractNum w:abstractNumId="90">{levels}</w:abstractNum>'
        '<w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>'
        '<w:num w:numId="91"><w:abstractNumId w:val="90"/><w:lvlOverride w:ilvl="0">'
        '<w:startOverride w:val="9"/></w:lvlOverride></w:num></w:numbering>'
    )
    content = rewritten(out, "word/numbering.xml", b"</w:numbering>", lists.encode())
    source = project.workspace.ingest(project.write("a.docx", content.getvalue())).sources[0]
    assert "|".join(filter(None, project.workspace.source(source.id).text.splitlines())) == (
        "III. Scope|III(a) Tides|III(b) Waves|Aside|IV. Terms|IV(a) Ebb|IX. Annex|X. Index|"
        "1. Mix|2. Bake|Salt"
    )
