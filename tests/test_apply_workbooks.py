"""A workbook keeps all that `apply` has no reason to change."""

import zipfile

import openpyxl
from decided import Applied
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table

ROWS = [(1, "tree", None, 5), (2, "oak", 1, 6), (3, "oak tree", 1, 7), (4, "elm", 2, 8)]


def workbook(path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "My terms"
    sheet.append(["id", "name", "parent_id", "stock", "double"])
    for number, row in enumerate(ROWS, 2):
        sheet.append([*row, f"=D{number}*2"])
        sheet.cell(number, 2).font = Font(italic=True)
    sheet["B5"].comment = Comment("Check this.", "A curator")
    sheet["B5"].hyperlink = "https://example.org/elm"
    sheet["B4"].comment = Comment("A duplicate?", "A curator")
    sheet.add_table(Table(displayName="Terms", ref="A1:E5"))
    sheet.add_data_validation(DataValidation("whole", formula1="0", sqref="C2:C5"))
    summary = book.create_sheet("Summary")
    summary.append(["=SUM('My terms'!D2:D5)", "='My terms'!B5", "='My terms'!B4", '=B5&"B5"'])
    chart = BarChart()
    chart.add_data(Reference(sheet, 4, 2, 4, 5))
    summary.add_chart(chart)
    book.save(path)
    return path


def test_a_move_changes_one_cell_and_no_other_part(tmp_path):
    done = Applied(workbook(tmp_path / "t.xlsx"), tmp_path, ("move", "elm", "oak", "tree"))
    old, new = map(zipfile.ZipFile, (done.source, done.output))
    [changed] = [name for name in old.namelist() if old.read(name) != new.read(name)]
    assert new.read(changed) == old.read(changed).replace(b'"C5" t="n"><v>2', b'"C5"><v>1')


def test_references_follow_the_rows_when_one_goes(tmp_path):
    done = Applied(workbook(tmp_path / "t.xlsx"), tmp_path, ("merge", "oak tree", "oak"))
    sheet, summary = openpyxl.load_workbook(done.output)
    assert [cell.value for cell in sheet[4]] == [4, "elm", 2, 8, "=D4*2"]
    assert (sheet["B4"].comment.text, sheet["B4"].hyperlink.ref) == ("Check this.", "B4")
    assert sheet.tables["Terms"].ref == "A1:E4"
    formulas = ["=SUM('My terms'!D2:D4)", "='My terms'!B4", "='My terms'!#REF!", '=B5&"B5"']
    assert [cell.value for cell in summary[1]] == formulas
    assert b"$D$2:$D$4" in zipfile.ZipFile(done.output).read("xl/charts/chart1.xml")


def test_a_new_row_looks_like_the_last_and_is_inside_the_table(tmp_path):
    done = Applied(workbook(tmp_path / "t.xlsx"), tmp_path, ("create", "=yew", "tree"))
    sheet = openpyxl.load_workbook(done.output).active
    assert [cell.value for cell in sheet[6]] == [5, "=yew", 1, None, None]
    assert (sheet["B6"].data_type, sheet["B6"].font.italic) == ("s", True)
    assert sheet.tables["Terms"].ref == "A1:E6"
    assert str(sheet.data_validations.dataValidation[0].sqref) == "C2:C6"


def test_merged_cells_follow_their_branches(tmp_path):
    book = openpyxl.Workbook()
    rows = [
        ("Level 1", "Level 2"),
        ("Food", "Tea"),
        (None, "Rye"),
        (None, "Ham"),
        ("Drink", "Cocoa"),
    ]
    for row in [*rows, (None, "Water")]:
        book.active.append(row)
    book.active.merge_cells("A2:A4")
    book.active.merge_cells("A5:A6")
    book.save(tmp_path / "t.xlsx")
    done = Applied(tmp_path / "t.xlsx", tmp_path, ("move", "Tea", "Food", "Drink"))
    sheet = openpyxl.load_workbook(done.output).active
    assert [*sheet.values][1:] == [
        ("Food", "Rye"),
        (None, "Ham"),
        ("Drink", "Cocoa"),
        (None, "Tea"),
        (None, "Water"),
    ]
    assert sorted(map(str, sheet.merged_cells.ranges)) == ["A2:A3", "A4:A6"]


def test_a_shared_formula_outlives_the_row_that_spelled_it_out(tmp_path):
    with (
        zipfile.ZipFile(workbook(tmp_path / "plain.xlsx")) as plain,
        zipfile.ZipFile(tmp_path / "t.xlsx", "w") as shared,
    ):
        for name in plain.namelist():
            xml = plain.read(name).replace(b"<f>D4*2", b'<f t="shared" ref="E4:E5" si="0">D4*2')
            shared.writestr(name, xml.replace(b"<f>D5*2</f>", b'<f t="shared" si="0"/>'))
    done = Applied(tmp_path / "t.xlsx", tmp_path, ("merge", "oak tree", "oak"))
    assert openpyxl.load_workbook(done.output).active["E4"].value == "=D4*2"


def test_a_glossary_in_a_workbook_gains_a_column(tmp_path):
    book = openpyxl.Workbook()
    for row in [("term", "definition"), ("tree", "A plant."), ("oak", "A tree.")]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    done = Applied(tmp_path / "t.xlsx", tmp_path, ("add", "oak", "tree"), job="build")
    assert [cell.value for cell in openpyxl.load_workbook(done.output).active["C"]] == [
        "parent",
        None,
        "tree",
    ]
