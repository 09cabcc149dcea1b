import contextlib
import csv
import io
import json
import os
import tempfile
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from taxorel_tf import TaxorelError
from taxorel_tf.definitions.glossary import Glossary
from taxorel_tf.formats.outputs import write_chunks, write_table
from taxorel_tf.formats.pairs import PAIRS, read_pairs
from taxorel_tf.formats.pipes import rereadable
from taxorel_tf.formats.tables import ROWS_PER_CHUNK, read_chunks

CLEAN = [["null", "NA", "007"], ["oak, red", "1e5", "is_a"]]


def read(tmp_path, text, name="pairs.csv", **options):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_pairs(tmp_path / name, **options)


@pytest.mark.parametrize(
    "text",
    [
        "x\ty\tlabel\nnull\tNA\t007\noak, red\t1e5\tis_a\n",
        "null\tNA\t007\noak, red\t1e5\tis_a",
        '\ufeffx,y,label\r\nnull,NA,007\r\n"oak, red",1e5,is_a\r\n',
        "My pairs;;\n;;\n X ;Y;Label\n\nnull;NA;007\n;;\noak, red;1e5;is_a\n",
        'label,note,y,x\n007,"two\nlines",NA,null\nis_a,,1e5,"oak, red"\n',
        "hyponym\thypernym\tlabel\t\nnull \tNA\t007\t\noak, red\t1e5\tis_a\t\n",
    ],
)
def test_files_as_people_save_them_read_alike(tmp_path, text):
    assert read(tmp_path, text)[["x", "y", "label"]].to_numpy().tolist() == CLEAN


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("child,parent\nrobin,bird\n", [["robin", "bird"]]),
        ("Birds\nParent,Child,Relation\nbird,robin,a\n", [["robin", "bird"]]),
        ("child,parent,random\nrobin,bird,hyper\n", [["child", "parent"], ["robin", "bird"]]),
        ("robin,bird\nchild,parent\n", [["robin", "bird"], ["child", "parent"]]),
        ("My pairs\n\nrobin\tbird\noak\ttree\n", [["robin", "bird"], ["oak", "tree"]]),
    ],
)
def test_a_header_or_a_title_is_no_pair(tmp_path, text, pairs):
    assert read(tmp_path, text)[["x", "y"]].to_numpy().tolist() == pairs


@pytest.mark.parametrize("header", ["", "Word\tMeaning\n"])
def test_a_glossary_may_define_a_word_that_is_a_heading_too(tmp_path, header):
    (tmp_path / "g.tsv").write_text(f"{header}child\tA young person.\n")
    assert Glossary(tmp_path / "g.tsv").definitions(["child"]) == {"child": ["A young person."]}


def test_a_skipped_title_and_an_unused_column_are_named(tmp_path, caplog):
    caplog.set_level("INFO")
    read(tmp_path, "robin bird\noak,tree\nelm,tree\n")
    read(tmp_path, "x,y,x_meaning\noak,tree,A tree.\n")
    assert "above row 2, 'robin bird'" in caplog.text
    assert "not used: 'x_meaning'" in caplog.text


def test_a_placeholder_is_no_definition_but_may_be_a_term(tmp_path):
    pairs = read(
        tmp_path, "x,y,x_definition,y_definition\nNULL,N/A,NULL,n/a\na,b,TODO,None left.\n"
    )
    assert pairs.to_numpy().tolist() == [["NULL", "N/A", "", ""], ["a", "b", "", "None left."]]


def test_a_formula_with_no_saved_value_is_refused_where_it_is_read(tmp_path):
    book = openpyxl.Workbook()
    for row in (["x", "y", "count"], ["oak", "tree", "=1+1"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_pairs(tmp_path / "a.xlsx").to_numpy().tolist() == [["oak", "tree"]]
    book.active.append(["elm", "=B2"])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(TaxorelError, match="row 3: a formula has no saved value"):
        read_pairs(tmp_path / "a.xlsx")


def test_a_workbook_reads_like_text(tmp_path):
    pd.DataFrame(CLEAN, columns=["X", "Y", "Label"]).to_excel(tmp_path / "a.xlsx", startrow=2)
    assert read_pairs(tmp_path / "a.xlsx").to_numpy().tolist() == CLEAN


def test_a_sheet_is_not_told_to_use_quotes(tmp_path):
    book = openpyxl.Workbook()
    for row in (["x", "y"], ["oak", "tree", "to check"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(TaxorelError, match="row 2: 3 cells under 2 columns; give each column a"):
        read_pairs(tmp_path / "a.xlsx")


def test_plain_tsv_keeps_its_quotation_marks(tmp_path):
    pairs = read(tmp_path, '"big" ben\tbell\n"open\tdoor\ncat\t12"\n')
    assert pairs["x"].tolist() == ['"big" ben', '"open', "cat"]


def test_the_papers_own_names_for_definitions_are_understood(tmp_path):
    row = read(tmp_path, "x,d_x,y,d_y\noak,a tree,tree,a plant\n").iloc[0]
    assert (row["x_definition"], row["y_definition"]) == ("a tree", "a plant")


def test_hyperlex_rows_give_a_label_and_a_rating(tmp_path):
    row = read(tmp_path, "oak\ttree\tN\thyp\t5.70\t9.5\n").iloc[0]
    assert (row["label"], row["rating"]) == ("hyp", "9.5")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,label\noak,is_a\n", "row 1: the column 'y' is missing"),
        ("x,y\noak,tree\n", "row 1: the column 'label' is missing"),
        ("x,y,label\n\noak,tree,a\n ,tree,a\n", "row 4: 'x' is empty"),
        ("x,y,label\noak,tree,a\nelm,tree\n", "row 3: 'label' is empty"),
        ("x,y,label\noak, red,tree,a\n", "row 2: 4 cells under 3 columns"),
        ('x,y,label\n"oak,tree,a\nelm,tree,a\n', "row 2: unbalanced quotes"),
        ("x,y,label,X\na,b,c,d\n", "two columns mean 'x'"),
        ("oak\ta tree\ttree\ta plant\t1\n", "needs a header"),
        ("My pairs\noak\ttree\t1\n", "row 1: .* if that is a title, put the header under it"),
        ("My pairs\nx,thing\noak,tree\n", "row 2: the column 'y' is missing"),
        ("thing,parent,relation\noak,tree,a\n", "row 1: the column 'x' is missing"),
        ("Paris, France;city;a\n", "could be separated by ',' or by ';'"),
        ("x,y,label\n", "there are no pairs"),
        ("\n\n", "the file is empty"),
        ("x,y,label\ncafé,shop,a\n".encode("cp1252"), "not UTF-8"),
        ("x,y,label\n".encode("utf-16-le"), "not UTF-8"),
        ("x,y,label\n" + "a,b,c\n" * 200 + "a\0,b,c\n", "row 202: a NUL character"),
        ("x,y,label\na,b," + "c" * 200_000, "row 2: a cell is longer than"),
        ("x,y,label\n" + "a," * 2**20, "row 2: longer than"),
        ("x,y,label\n" + '"\n",' * 2**19, "row 2: longer than"),
    ],
    ids=lambda value: repr(value[:40]),
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, message):
    with pytest.raises(TaxorelError, match=f"pairs.csv.*{message}"):
        read(tmp_path, text, labelled=True)


def test_a_callers_frame_is_checked_and_not_changed():
    frame = pd.DataFrame({"X": [" oak", 7], "y": ["tree", "number"], "x_definition": [None, "a"]})
    before = frame.copy()
    assert read_pairs(frame).to_numpy().tolist() == [["oak", "tree", ""], ["7", "number", "a"]]
    pd.testing.assert_frame_equal(frame, before)
    with pytest.raises(TaxorelError, match="row 2: 'y' is empty"):
        read_pairs([("oak", "tree"), ("elm", None)])


CELLS = st.text(st.sampled_from("ab é,;\"'=\n"), min_size=1, max_size=8).map(lambda t: f"a{t}b")


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_reads_back(tmp_path_factory, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("x", "y"), *rows])
    pairs = read(tmp_path_factory.mktemp("table"), text.getvalue())
    assert list(pairs.itertuples(index=False, name=None)) == rows


def test_formulas_stay_text_in_csv_and_unchanged_elsewhere(tmp_path):
    table = pd.DataFrame({"x": ["=1+1"], "y": ["-ism"], "is_a": [0.25]})
    for extension in ("csv", "tsv", "json", "jsonl"):
        write_table(table, tmp_path / f"out.{extension}")
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == "'=1+1,'-ism,0.250000"
    assert read_pairs(tmp_path / "out.tsv").to_numpy().tolist() == [["=1+1", "-ism"]]
    assert json.loads((tmp_path / "out.json").read_text()) == table.to_dict("records")
    assert [json.loads((tmp_path / "out.jsonl").read_text())] == table.to_dict("records")


def test_a_workbook_is_read_from_the_sheet_that_has_the_header(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes", "Spring"])
    for name, rows in {"old": [["a", "b"]], "pairs": [["#N/A", 7.0], [1.5, True]]}.items():
        sheet = book.create_sheet(name)
        for row in [["x", "y"], *rows]:
            sheet.append(row)
    book["old"].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    assert read_pairs(tmp_path / "a.xlsx").to_numpy().tolist() == [["#N/A", "7"], ["1.5", "True"]]


def test_a_workbook_that_unpacks_to_far_more_than_its_size_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 2**25)
    with pytest.raises(TaxorelError, match="unpacks to more than 16 MB"):
        read_pairs(tmp_path / "a.xlsx")


@pytest.fixture
def piped():
    """`piped(text)` is what a shell puts in place of <(echo text)."""
    reading, writing = os.pipe()

    def pipe(text):
        with os.fdopen(writing, "w") as stream:
            stream.write(text)
        return f"/dev/fd/{reading}"

    yield pipe
    os.close(reading)


def test_a_pipe_reads_as_a_file_does_and_leaves_no_copy(piped, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    pipe = piped("My pairs\nx;y;label\nnull;NA;007\noak, red;1e5;is_a\n")
    pairs = read_pairs(pipe)
    assert (pairs.to_numpy().tolist(), pairs.attrs["source"]) == (CLEAN, pipe)
    assert not list(tmp_path.iterdir())


def test_a_pipe_is_read_in_chunks_only_through_its_copy(piped):
    pipe = piped("oak,tree\n")
    with pytest.raises(TaxorelError, match="not a file"):
        list(read_chunks(pipe, PAIRS))
    with rereadable(pipe) as file:
        assert [len(chunk) for _ in range(2) for chunk in read_chunks(file, PAIRS)] == [1, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n,tree\n", ", row 2: 'x' is empty"),
        ("a, b;c\n", ": the columns could be separated"),
        ("oak,tree\n" * 9, ": a pipe may give"),
    ],
)
def test_a_pipes_fault_names_the_pipe(piped, monkeypatch, text, message):
    monkeypatch.setattr("taxorel_tf.formats.pipes.MAX_FILE_BYTES", 50)
    pipe = piped(text)
    with pytest.raises(TaxorelError, match=f"^{pipe}{message}"):
        read_pairs(pipe)


def test_accents_and_line_ends_have_one_spelling(tmp_path):
    pairs = read(tmp_path, 'x,y\r\ncafe\u0301,"a\r\nb"\r\n')
    assert pairs.to_numpy().tolist() == [["caf\u00e9", "a\nb"]]
    assert read_pairs([("cafe\u0301", "shop")])["x"].tolist() == ["caf\u00e9"]


def test_chunks_keep_row_numbers_and_one_rule_for_quotes(tmp_path):
    text = 'x\ty\n\n"oak"\ttree\n' + "elm\ttree\n" * ROWS_PER_CHUNK + '"open\tdoor\n'
    whole = read(tmp_path, text)
    first, last = read_chunks(tmp_path / "pairs.csv", PAIRS)
    assert first["x"][3] == '"oak"'
    assert last["x"].to_dict() == {ROWS_PER_CHUNK + 3: "elm", ROWS_PER_CHUNK + 4: '"open'}
    assert (len(whole), whole.attrs) == (ROWS_PER_CHUNK + 2, last.attrs)


def test_long_cells_make_short_chunks(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n" + f"{'a' * 100_000},b\n" * 200)
    assert [len(chunk) for chunk in read_chunks(tmp_path / "a.csv", PAIRS)] == [168, 32]


BAD_LINES = st.sampled_from([",b", "a", "a,b,c", '"a"b,c', "a\0,b"])


@given(st.lists(st.just("oak,tree") | BAD_LINES), st.lists(st.just("oak,tree")))
def test_every_row_is_either_read_or_handed_over_as_bad(tmp_path_factory, before, after):
    lines = dict(enumerate([*before, '"never closed,b', *after], 2))
    path, bad = tmp_path_factory.mktemp("table") / "a.csv", []
    path.write_text("\n".join(["x,y", *lines.values()]))
    [good] = read_chunks(path, PAIRS, bad.append)
    assert list(good.index) == [number for number in lines if lines[number] == "oak,tree"]
    assert sorted([*good.index, *(row.number for row in bad)]) == list(lines)


@given(st.lists(st.sampled_from([*'xy,;|\t"\r\n \0é#', "x,y\n", "x\ty\n"]), max_size=30))
def test_any_text_is_read_soundly_or_refused(tmp_path_factory, pieces):
    with contextlib.suppress(TaxorelError):
        pairs = read(tmp_path_factory.mktemp("table"), "".join(pieces))
        assert pairs.index.is_unique
        assert pairs.index.is_monotonic_increasing
        assert (pairs[["x", "y"]] != "").all(axis=None)


TEXTS = st.text(st.sampled_from("a é,;\"'=@\\/\t\r\n\u2028"), max_size=6)


@given(st.lists(st.lists(st.tuples(TEXTS, TEXTS), max_size=3), min_size=1, max_size=3))
def test_a_table_written_in_chunks_reads_back_unchanged(tmp_path_factory, chunks):
    folder = tmp_path_factory.mktemp("outputs")

    def written(name):
        write_chunks((pd.DataFrame(rows, columns=["x", "y"]) for rows in chunks), folder / name)
        return io.StringIO((folder / name).read_bytes().decode(), newline="")

    records = [{"x": x, "y": y} for rows in chunks for x, y in rows]
    assert list(csv.DictReader(written("a.tsv"), delimiter="\t")) == records
    assert json.load(written("a.json")) == records
    assert list(map(json.loads, written("a.jsonl"))) == records
    for shown, record in zip(csv.DictReader(written("a.csv")), records, strict=True):
        assert shown["x"] in (record["x"], "'" + record["x"])
        assert not shown["x"].startswith(("=", "@", "\t", "\r"))
