import bz2
import gzip
import lzma
import zipfile
from io import BytesIO, StringIO

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

import siht_edu as se
from siht_edu.datasets import read

TABLE = "größe,mass,city,label\n1.5,-3,Köln,yes\n2.25,1200,Oslo,no\n0.5,7,Köln,no\n4,80,Bern,yes\n"
V = [[1.5, -3, 0, 1, 0], [2.25, 1200, 0, 0, 1], [0.5, 7, 0, 1, 0], [4, 80, 1, 0, 0]]
NAMES = ["größe", "mass", "city=Bern", "city=Köln", "city=Oslo"]
LABELS = ["yes", "no", "no", "yes"]
GERMAN = TABLE.replace(",", ";").replace(".", ",")
BODY = TABLE.split("\n", 1)[1]
LONG = "a,y\n" + "".join(f"{i % 7}.5,{i % 2}\n" for i in range(300))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def save(content, name="data.csv"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return save


def with_row_names(corner, form='"{}",'):
    starts = [corner, *map(form.format, range(1, 5))]
    return "".join(map(str.__add__, starts, TABLE.splitlines(keepends=True)))


SAME_TABLE = {
    "plain": TABLE,
    "tabs": TABLE.replace(",", "\t"),
    "bars": TABLE.replace(",", "|"),
    "aligned": "  " + TABLE.replace(",", "   "),
    "numpy comment": "# " + TABLE.replace(",", " "),
    "spaces": TABLE.replace(",", " , "),
    "decimal comma": GERMAN,
    "quoted decimal comma": '"' + GERMAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "thousands spaces": GERMAN.replace("1200", "1\xa0200"),
    "thousands points": GERMAN.replace("1200", "1.200,0"),
    "thousands commas": TABLE.replace("1200", '"1,200.0"'),
    "minus sign": TABLE.replace("-", "−"),
    "byte-order mark": TABLE.encode("utf-8-sig"),
    "Windows": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16": TABLE.replace(",", "\t").encode("utf-16"),
    "old Mac": TABLE.replace("\n", "\r"),
    "split accent": TABLE.replace("ö", "o\u0308", 2),
    "empty rows": "\n" + TABLE.replace("\n", "\n\n  \n,,,\n"),
    "title": "Survey, spring\n\n" + TABLE,
    "padded title": "Survey;;;\nYear;2024;;\n;;;\n" + GERMAN,
    "separator line": "sep=;\n" + GERMAN,
    "trailing separator": TABLE.replace("\n", ",\n"),
    "trailing separator below": TABLE.replace(BODY, BODY.replace("\n", ",\n")),
    "write.csv": with_row_names('"",'),
    "write.table": with_row_names(""),
    "named rows": with_row_names("", "car {},"),
    "pandas twice": with_row_names("Unnamed: 0,"),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_a_table_as_people_save_it(saved, form):
    for target in (" LABEL", -1):
        data = read(saved(SAME_TABLE[form]), target)
        assert (data.V.tolist(), data.names, data.y.tolist()) == (V, NAMES, LABELS)


@pytest.mark.parametrize("text", [BODY, "Survey\n" + BODY, GERMAN.split("\n", 1)[1]])
def test_without_a_header_no_row_is_lost(saved, text):
    data = read(saved(text), "column4")
    assert (data.V.tolist(), data.y.tolist()) == (V, LABELS)
    assert "no header" in repr(data)


@pytest.mark.parametrize("header", ["", "shape,colour\n"])
def test_a_table_of_words_alone(saved, header):
    data = read(saved(header + "x,red\no,red\nx,blue\n"), 1)
    assert (data.V.tolist(), data.y.tolist()) == ([[1], [0], [1]], ["red", "red", "blue"])


@given(
    arrays(
        float, st.tuples(st.integers(2, 6), st.just(3)), elements=st.floats(-1e9, 1e9, width=32)
    ),
    st.sampled_from([(",", "."), (";", ","), ("\t", ","), ("\t", "."), (" ", ".")]),
    st.booleans(),
    st.integers(0, 2),
)
@example(table=np.zeros((2, 3)), marks=(" ", "."), index=True, target=0)
def test_what_pandas_writes_comes_back(saved, table, marks, index, target):
    frame = pd.DataFrame(table, columns=["a", "b", "c"])
    text = frame.to_csv(sep=marks[0], decimal=marks[1], index=index)
    try:
        data = read(saved(text), "abc"[target])
    except ValueError as error:
        assert "give the file's decimal mark" in str(error)
        data = read(saved(text), "abc"[target], decimal=marks[1])
    np.testing.assert_allclose(data.V, np.delete(table, target, axis=1), atol=1e-15)
    np.testing.assert_allclose(data.y, table[:, target], atol=1e-15)


@pytest.mark.parametrize(
    ("text", "options", "column"),
    [
        ("a;y\n1.234;0\n5;1\n", {"decimal": "."}, [1.234, 5]),
        ("a;y\n1.234;0\n5;1\n", {"decimal": ","}, [1234, 5]),
        ('a,y\n"1,234",0\n5,1\n', {"decimal": "."}, [1234, 5]),
        ('a,y\n"1,234",0\n"1,234,567",1\n', {}, [1234, 1234567]),
        ("a,y\n1.234,0\n5,1\n", {}, [1.234, 5]),
        ("a;y\n" + "1,234;0\n" * 200 + "0,5;1\n", {}, [1.234] * 200 + [0.5]),
        ("a,y\nTRUE,0\n\nFALSE,1\n", {}, [1, 0]),
        ("a,y\nNone,0\nSome,1\n", {}, [0, 1]),
        ("a,y\n1st,0\n2nd,1\n", {}, [0, 1]),
        ("a,y\n3,0\n5more,1\n", {"categorical": "a"}, [0, 1]),
        ("a,y\n30,0\n4,1\n", {"categorical": [0]}, [1, 0]),
        ("id,a,y\n7,1,0\n,2,1\n", {"ignore": "ID"}, [1, 2]),
        ("2020,y\n5,0\n6,1\n", {}, [5, 6]),
    ],
)
def test_the_value_of_a_column(saved, text, options, column):
    assert read(saved(text), "y", **options).V.T.tolist() == [column]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;y\n1.234;0\n5;1\n", "row 2 of column 'a' holds '1.234'.*decimal='.' or decimal=','"),
        ("a\ty\n" + "5\t1\n" * 200 + "1,234\t0\n", "row 202 .*'1,234'.*decimal="),
        ('a,y\n"1,234",0.5\n5,1\n', "'1,234'.*decimal="),
        ("a;y\n1,5;0\n2,5;0\n3.5;1\n", "row 4 .*'3.5'.*decimal mark ','"),
        (LONG + "oops,1\n", "row 302 of column 'a' holds 'oops'"),
        (LONG + "1,oops\n", "row 302 of column 'y' holds 'oops'"),
        ("Title\n" + LONG + "1,2,3\n", "row 303 has 3 cells where 2"),
        (LONG + "inf,1\n", "row 302 of column 'a' is infinite"),
        (LONG + "Source: a survey\n", "holds only 'Source: a survey'"),
        (LONG + '"1,1\n', "quotation mark"),
        ("a,y\n1,5,0\n3,5,1\n", "row 2 has 3 cells"),
        ("a,y\n$5,0\n$6,1\n", r"'\$5', which is not a plain number"),
        ("a,y\n5 kg,0\n6 kg,1\n", "'5 kg'"),
        ("a,y\n2024-01-02,0\n2024-01-03,1\n", "a date or a time.*ignore='a'"),
        ("a,y\n1.2.2024,0\n3 Feb 2024,1\n", "a date or a time"),
        ("date,y\n20240102,0\n20240103,1\n", "identifier or a date"),
        ("PassengerId,y\n1,0\n2,1\n", "ignore='PassengerId'"),
        ("X,y\n" + "".join(f"{i},0\n" for i in range(1, 12)), "ignore='X'"),
        ("a,y\n" + "".join(f"user_{i},0\n" for i in range(6)), "6 different texts in 6 rows"),
        ("a,y\n1,Yes\n2,yes\n3,no\n", "spell them alike"),
        ("a,y\n" + "1,>50K\n2,>50K.\n" * 3, "spell them alike"),
        ("a,y\np,1\np,2\nTotal,3\n", "a total is no sample"),
        ('a,y\np,1\n",2\n",3\nq,4\n', "stray quotation mark"),
        ("a,y,y\n1,2,3\n", "two columns are named 'y'"),
        ("a,b\n1,2\n", "target must be one of the columns 'a', 'b', not 'y'"),
        ("a,y\n,1\n,2\n", "ignore='a'"),
        ("a,y,\n5,0,1\n6,1,2\n", "column3 has values but no name"),
        ("a,y\n1,\n2,\n", "the target 'y' has no values"),
        ("a,y\n", "no rows of data"),
        ("y\n1\n2\n", "two or more columns"),
        ("\n", "empty"),
        (b"PK\x03\x04\x00\x00", "cannot be unpacked as .xlsx"),
        (b"\xd0\xcf\x11\xe0\x81\x00", "save a spreadsheet as .xlsx or CSV"),
        (LONG + "oops,1\n" * 5, "holds 'oops', which is not a plain number"),
        (LONG + "1.5x,1\n", "holds '1.5x'"),
        ("a,y\n" + "5%,0\n7%,1\n" * 5, "holds '5%'"),
    ],
    ids=lambda value: repr(value[-24:]),
)
def test_the_message_names_the_cause(saved, text, message, caplog):
    with pytest.raises(ValueError, match=f"(?s)^data.csv: .*{message}"):
        read(saved(text), "y")
    assert not caplog.text


@pytest.mark.parametrize(
    "labels",
    [
        ["<=50K.", ">50K."],
        ["1. Single", "2. Married"],
        ["1. Mar", "2. Div", "3. Wid"],
        ["2", "3", "4", "5more"],
        ["2WD", "4WD"],
        ["36 mo", "60 mo"],
    ],
    ids=str,
)
def test_a_few_repeated_labels_are_a_category_whatever_digits_they_hold(saved, labels):
    path = saved("a,b\n" + "".join(f"{label},{k}\n" for k, label in enumerate(3 * labels)))
    data = read(path, "b")
    assert data.names[-1] == f"a={labels[-1]}"
    assert data.V[:, -1].tolist() == [label == labels[-1] for label in 3 * labels]
    assert read(path, "a", positive=labels[-1]).y.tolist() == (2 * data.V[:, -1] - 1).tolist()


def test_a_numbered_label_is_no_date(saved):
    assert read(saved("a,y\n1. Single,0\n2. Married,1\n"), "y").names == ["a=2. Married"]


def test_cells_in_single_quotes(saved):
    data = read(saved("0.5,'-1'\n0.7,'1'\n"), -1)
    assert (data.V.tolist(), data.y.tolist()) == ([[0.5], [0.7]], [-1, 1])
    data = read(saved("'a b',y\n'Rome, GA',1\n'?',2\nO'Fallon,3\n"), "y", drop_missing=True)
    assert (data.V.tolist(), data.names) == ([[1], [0]], ["a b=Rome, GA"])
    assert read(saved("a,y\n'70s,1\n'80s,2\n'70s,1\n'80s,2\n"), "y").names == ["a='80s"]


def test_a_workbook_with_a_title_and_a_second_sheet(tmp_path):
    frame = pd.read_csv(StringIO(TABLE))
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        frame.to_excel(book, sheet_name="Data", index=False, startrow=2)
        book.sheets["Data"]["A1"] = "Survey; spring"
        frame.assign(mass=None).to_excel(book, sheet_name="Notes")
    data = read(path, "Label")
    assert (data.V.tolist(), data.names, data.y.tolist()) == (V, NAMES, LABELS)
    assert "first of the sheets 'Data', 'Notes'" in repr(data)
    frame.assign(mass=[1, 2, None, 4], day=pd.date_range("2024", periods=4)).to_excel(path)
    with pytest.raises(ValueError, match=r"(?s)first in row 4.*'day' holds '2024-01-01"):
        read(path, "label")


def test_a_data_frame_and_an_open_file():
    frame = pd.read_csv(StringIO(TABLE))
    for source in (frame, frame.convert_dtypes(), StringIO(GERMAN), BytesIO(TABLE.encode())):
        data = read(source, "label")
        assert (data.V.tolist(), data.names, data.y.tolist()) == (V, NAMES, LABELS)
    exact = {"a": [0.1 + 0.2, 1 / 3, 1], "b": pd.Categorical([7, 9, 7]), "y": [1.5, 2, pd.NA]}
    data = read(pd.DataFrame(exact).astype({"y": "Float64"}), "y", drop_missing=True)
    assert (data.V.tolist(), data.names) == ([[0.1 + 0.2, 0], [1 / 3, 1]], ["a", "b=9"])
    with pytest.raises(ValueError, match="a path, an open file or a DataFrame"):
        read(np.eye(3), 0)


def test_one_message_names_every_cause_and_a_call_that_works(saved):
    rows = [f"{k},{k % 4 or ''},2024-01-{k + 1:02},{'pqr'[k % 3]}" for k in range(12)]
    path = saved("\n".join(["id,a,day,kind", *rows]))
    with pytest.raises(ValueError) as refusal:
        read(path)
    *causes, call = str(refusal.value).splitlines()
    for cause in ["target='kind'", "missing in 3 of 12", "'id' is named like", "'day' holds"]:
        assert sum(cause in line for line in causes) == 1
    assert eval(call, {"se": se}).V.T.tolist() == [[1, 2, 3] * 3]


def test_no_call_is_offered_where_the_file_must_be_corrected(saved):
    with pytest.raises(ValueError, match=r"(?s)'id' is named like.*holds '0.2x'") as refusal:
        read(saved("id,a,y\n1,1,0.5\n2,1,0.7\n3,2,0.1\n4,2,0.2x\n"), "y")
    assert "read(" not in str(refusal.value)


@pytest.mark.parametrize("top", ["0,1,2", "a,2019,2020"])
def test_a_doubtful_header_is_asked_about(saved, top):
    path = saved(top + "\n4,5,6\n7,8,9\n")
    with pytest.raises(ValueError, match="header=True"):
        read(path, -1)
    assert read(path, -1, header=True).y.tolist() == [6, 9]
    assert len(read(path, -1, header=False, ignore=[0]).y) == 3


def test_missing_cells_are_dropped_only_when_asked(saved):
    path = saved("a,b,y\n1,p,0\nNA,r,1\n ?,,1\n\n4,q,1\n5,q,\n")
    message = r"3 of 5 rows, first in row 3.*'a' \(2\), 'b' \(1\), 'y' \(1\); drop_missing=True"
    with pytest.raises(ValueError, match=message):
        read(path, "y")
    data = read(path, "y", drop_missing=True)
    assert (data.V.tolist(), data.names) == ([[1, 0], [4, 1]], ["a", "b=q"])
    assert "Left out 3 of 5 rows" in repr(data)


@pytest.mark.parametrize("mark", ["***", ".", "-", "not asked", -999])
def test_a_mark_for_missing_cells_in_every_form_of_table(saved, mark):
    frame = pd.DataFrame({"a": [mark, 1.5, 2.25, 4, 8], "y": [0.5, 1, mark, 3, 4]})
    frame.to_excel(workbook := saved(b"", "t.xlsx"), index=False)
    german = frame.to_csv(index=False, sep=";", decimal=",")
    headless = frame.to_csv(index=False, header=False)
    padded = frame.to_csv(index=False).replace(",", " , ")
    for source in (frame, frame.astype(str), workbook, *map(StringIO, [german, headless, padded])):
        data = read(source, -1, missing=mark, drop_missing=True)
        assert (data.V.T.tolist(), data.y.tolist()) == ([[1.5, 4, 8]], [1, 3, 4])
    with pytest.raises(ValueError, match="drop_missing=True"):
        read(frame, "y", missing=str(mark))


def test_the_marks_that_were_found_are_offered(saved):
    path = saved("a,b,y\n1,5,2\n***,6,3\n3,.,4\n4,-,5\n5,8,.\n6,9,7\n7,1,8\n")
    with pytest.raises(ValueError, match=r"missing='\*\*\*'") as refusal:
        read(path, "y")
    data = eval(str(refusal.value).splitlines()[-1], {"se": se})
    assert (data.V.tolist(), data.y.tolist()) == ([[1, 5], [6, 9], [7, 1]], [2, 7, 8])


@pytest.mark.parametrize("cell", ["1. Yes", "5 kg", "$5", "2024-01-02", "7"])
def test_a_column_with_one_value_is_constant_whatever_it_looks_like(saved, cell):
    data = read(saved(f"a,date,y\n1,{cell},0\n2,{cell},1\n?,other,1\n"), "y", drop_missing=True)
    assert data.standardized().V.tolist() == [[-1, 0], [1, 0]]
    assert any("Constant" in note and "'date'" in note for note in data.notes)


def test_three_classes_are_read_or_one_is_set_against_the_rest(saved):
    with pytest.raises(ValueError, match="'y' has 6 different texts in 6 rows"):
        read(saved("a,y\n" + "".join(f"{i},user_{i}\n" for i in range(6))), "y")
    path = saved(TABLE)
    assert read(path, "city").y.tolist() == ["Köln", "Oslo", "Köln", "Bern"]
    assert read(path, "city", positive="Köln").y.tolist() == [1, -1, 1, -1]
    assert read(path, "mass", positive=["7", "80"]).y.tolist() == [-1, -1, 1, 1]
    with pytest.raises(ValueError, match="positive must be among the classes"):
        read(path, "mass", positive="many")


def test_useless_columns_are_kept_and_noted(saved):
    data = read(saved("t,c,y\n" + "".join(f"{i},3,{i * i}\n" for i in range(12))), "y")
    assert data.names == ["t", "c"]
    assert "no use: 'c'" in repr(data) and "counting the rows: 't'" in repr(data)


def test_another_encoding(saved):
    path = saved("вес,y\n1,0\n2,1\n".encode("cp1251"))
    assert "windows-1252" in repr(read(path, "y"))
    assert read(path, "y", encoding="cp1251").names == ["вес"]
    for wrong in ("utf-8", "klingon"):
        with pytest.raises(ValueError, match=f"encoding='{wrong}'"):
            read(path, "y", encoding=wrong)


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("BZ2", bz2), ("xz", lzma)])
def test_compressed_files(saved, suffix, module):
    packed = module.compress(TABLE.encode())
    assert read(saved(packed, f"t.{suffix}"), "label").V.tolist() == V
    assert read(saved(module.compress(b"1 2:3\n"), f"t.{suffix}")).V.toarray().tolist() == [[0, 3]]
    with pytest.raises(ValueError, match=r"unpacked|ended"):
        read(saved(packed[:-20], f"t.{suffix}"), "label")


def test_a_zip_of_one_file(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", TABLE)
        archive.writestr("__MACOSX/._t.csv", "")
    assert read(path, "label").V.tolist() == V
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("u.csv", TABLE)
    with pytest.raises(ValueError, match="holds 2 files"):
        read(path, "label")


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_stays_sparse_and_keeps_empty_rows(tmp_path, zero_based):
    dense, labels = np.array([[0, 0, 0], [1.5, 0, -2e-9], [0, 0, 4]]), [1, 2, 1]
    path = str(tmp_path / "no_extension")
    dump_svmlight_file(dense, labels, path, zero_based=zero_based, comment="a: b, c")
    data = read(path)
    assert isinstance(data.V, sparse.csr_array)
    assert (data.V.toarray().tolist(), data.y.tolist()) == (dense.tolist(), labels)
    assert data.names == (["x0", "x1", "x2"] if zero_based else ["x1", "x2", "x3"])


@pytest.mark.parametrize("line", ["1 2:1:1", "1,2 1:1", "1 2:0,5", "1 99999999999:1", "1 7"])
def test_a_bad_libsvm_line_is_named(saved, line):
    with pytest.raises(ValueError, match=f"line 10 .*{line}"):
        read(saved("1 1:1\n" * 9 + line + "\n-1 2:1\n"))


def test_libsvm_indices_come_in_any_order_but_only_once(saved):
    data = read(saved("1 3:1 1:2\n-1 qid:4 2:5 # note\n"))
    assert data.V.toarray().tolist() == [[2, 0, 1], [0, 5, 0]] and data.V.has_sorted_indices
    with pytest.raises(ValueError, match="sample 2 gives one index two values"):
        read(saved("1 1:1\n1 3:1 1:2 3:1\n1 1:1\n"))


def test_libsvm_gaps_and_limits(saved):
    path = saved("1\n2 1:nan\n3 2:5\n".encode("utf-8-sig"))
    with pytest.raises(ValueError, match="first in sample 2; drop_missing=True"):
        read(path)
    assert read(path, drop_missing=True).y.tolist() == [1, 3]
    with pytest.raises(ValueError, match="do not apply"):
        read(path, ignore="x1")
    with pytest.raises(ValueError, match="2,000,000,000 features"):
        read(saved("1 2000000000:1\n"))
