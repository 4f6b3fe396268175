import gzip
import io
import json

import docx
import openpyxl
import pytest

from findout.library.readers.metadata import date_in
from findout.library.readers.secrets import redact
from support import needs
from support.documents import PROSE, SCAN, page, pdf

LINES = PROSE.split(". ")


def read(project, name, content):
    result = project.workspace.ingest([project.write(name, content)])
    assert result.failed == []
    return project.workspace.source(result.sources[0].id)


def test_markdown_keeps_its_text_and_gives_its_front_matter(project):
    text = (
        "---\ntitle: On tides\nauthors: [Local Office]\ndate: 2024-03-21\ndoi: "
        "10.1000/TIDE\n---\n# Other\nText.\n"
    )
    source = read(project, "notes.md", text)
    assert (source.title, source.authors, source.date, source.doi) == (
        "On tides",
        ("Local Office",),
        "2024-03-21",
        "10.1000/tide",
    )
    assert (source.text, source.origin, source.kind, source.state) == (
        text,
        "notes.md",
        "local",
        "verified",
    )


WESTERN = "# Café notes\nNaïve \u201cquotes\u201d cost 5 € \u2013 or more.\n"
JAPANESE = (
    "潮位計は北部の海岸で六分ごとに海面の高さを記録してきた。その記録は毎年の上昇を示している。\n"
    * 3
)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((WESTERN, name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        (JAPANESE, "shift_jis"),
        (JAPANESE, "utf-16"),
    ],
)
def test_text_in_any_encoding_reads_the_same(project, text, encoding):
    assert read(project, "notes.txt", text.replace("\n", "\r\n").encode(encoding)).text == text


def test_a_page_gives_its_article_and_what_it_declares(project):
    head = (
        '<meta charset="koi8-r"><meta name="citation_doi" content="10.1000/xyz">'
        '<script type="application/ld+json">{"@graph": '
        '[{"author": [{"name": "Coast Survey"}], '
        '"datePublished": "2021-05-04T10:00"}]}</script>'
    )
    source = read(
        project, "saved.html", page(f"<p>{PROSE} Прилив растёт.</p>", head=head).encode("koi8-r")
    )
    assert (source.title, source.authors, source.date, source.doi) == (
        "Tide gauges",
        ("Coast Survey",),
        "2021-05-04",
        "10.1000/xyz",
    )
    assert source.text == f"{PROSE}Прилив растёт."


@pytest.mark.parametrize(
    "body",
    [
        "<p>The harbour opens at nine.</p>",
        '<p>A CAPTCHA often says "verify you are human". This note explains how they work.</p>',
        f"<p>{PROSE * 5} Sites ask readers to verify you are human, or to sign in to continue "
        f"reading.</p>",
        f'<p>{PROSE * 2}</p><form><input type="password"></form>',
    ],
)
def test_a_real_page_is_not_taken_for_a_wall(project, body):
    assert body[3:25] in read(project, "a.html", page(body)).text


def test_an_article_with_a_walls_title_is_read(project):
    body = f"<p>{PROSE * 12} A site may ask you to complete the CAPTCHA.</p>"
    assert "complete the CAPTCHA" in read(project, "a.html", page(body, "CAPTCHA")).text


def test_markup_that_changes_the_meaning_is_not_flattened(project):
    body = (
        "<p>We seeded 10<sup>6</sup> cells, <s>not </s>where <math "
        "alttext='x&lt;5'><mi>x</mi></math>.</p>"
    )
    source = read(project, "a.html", page(f"<p>{PROSE}</p>{body}"))
    assert source.text.endswith("We seeded 10\u2076 cells, where x<5.")


def test_a_guessed_encoding_is_noted_and_a_pasted_byte_spoils_nothing(project):
    assert "read as cp1252" in read(project, "a.txt", WESTERN.encode("cp1252")).notes[0]
    assert read(project, "b.txt", "Café résumé ".encode() + b"\x80").text == "Café résumé €"


def test_a_pdf_keeps_its_pages_and_names_those_that_are_scanned(project):
    first = [
        "# Sea level on the northern coast",
        "Published: 4 May 2021, doi:10.1000/tide.2021",
        *LINES,
    ]
    source = read(project, "my paper.pdf", pdf(first, SCAN, SCAN, ["The wall was raised in 1998."]))
    assert (source.title, source.date, source.doi) == (
        "Sea level on the northern coast",
        "2021-05-04",
        "10.1000/tide.2021",
    )
    assert source.notes == (
        "Pages 2-3: scanned, and not read. Try OCR: ocrmypdf --redo-ocr 'my paper.pdf' ocr.pdf",
    )
    assert project.workspace.check_quote(source.id, "was raised in 1998").page == 4
    assert project.workspace.retrieve("raised")[0].page == 4


@needs.public_data
def test_real_papers_give_their_own_dois(project):
    sources = project.workspace.ingest([needs.PUBLIC_DATA / "pdfs"]).sources
    credits = (needs.PUBLIC_DATA / "README.md").read_text()
    assert len(sources) == 6
    assert all(f"doi:{source.doi} " in credits and len(source.title) > 30 for source in sources)


def test_a_word_document_gives_its_paragraphs_and_tables(project):
    document, out = docx.Document(), io.BytesIO()
    document.core_properties.author = "Coast Survey"
    document.add_heading("Tide report", 0)
    document.add_paragraph("The level rose ").add_run("sharply.").bold = True
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("12", "34"), strict=True):
        cell.text = text
    document.save(out)
    source = read(project, "r.docx", out.getvalue())
    assert (source.title, source.authors) == ("Tide report", ("Coast Survey",))
    assert source.text == "Tide report\n\nThe level rose sharply.\n\n12 | 34 |"


def test_tables_are_read_row_by_row(project):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["port", "rise"])
    book.active.append(["Bergen", 0.1 + 0.2])
    book.save(out)
    assert read(project, "t.xlsx", out.getvalue()).text == "## Sheet\n\nport | rise\nBergen | 0.3"
    assert (
        read(project, "t.csv.gz", gzip.compress(b"port;rise\r\nBergen;0,3\r\n")).text
        == "port;rise\nBergen;0,3\n"
    )


@needs.public_data
@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_real_transcript_gives_its_turns_and_no_bookkeeping(project, agent):
    source = read(
        project,
        "s.jsonl",
        (needs.PUBLIC_DATA / f"agent-clis/{agent}-transcript.jsonl").read_bytes(),
    )
    assert source.text.startswith("## user\n\nCreate hello.txt")
    assert source.text.count("Create hello.txt") == 1
    assert "## tool" in source.text
    assert "[removed]" not in source.text


def test_a_transcripts_turn_that_is_not_understood_is_named(project):
    turns = [
        {"role": "system", "content": "Be brief."},
        {"role": "User", "content": "When is high tide?"},
        {"role": "asistant", "content": "At noon."},
        {"type": "usr", "message": {"role": "user", "content": "And low?"}},
        {"type": "summary", "summary": "Tides"},
    ]
    source = read(project, "s.jsonl", "\n".join(map(json.dumps, turns)))
    assert source.text == "## user\n\nWhen is high tide?"
    (note,) = source.notes
    assert note.endswith("2 turns (role asistant, type usr).")


SECRETS = {
    "my key is {}": "sk-ant-api03-" + "a1B2" * 8,
    "token {}": "ghp_" + "x9" * 18,
    "id {}": "AKIA" + "Q" * 16,
    "export DB_PASSWORD={}": "hunter2!x",
    '{{"client_secret": "{}"}}': "open sesame",
    "AWS_SECRET_ACCESS_KEY = {}": "wJal/K7MDENG+bPxRfi",
    "postgres://app:{}@db/x": "p@ss",
    "curl -H 'Authorization: Bearer {}'": "abc123def456ghi",
    "mysql --password {} -u me": "swordfish",
    "os.environ['API_KEY'] = '{}'": "value-one",
    'api_key: str = "{}"': "value-two",
    "SECRET_KEY_BASE={}": "ab&cd(e);three",
    "**Password:** {}": "value-four",
    "My API key is {}": "value-5ive",
    "<password>{}</password>": "value-six",
    '{{"name":"DB_PASSWORD","value":"{}"}}': "value-seven",
    "curl -s -u admin:{} x": "value-eight",
    "mysql -u me -p{}": "value-nine",
    "Cookie: a=b; session={}": "value-ten",
    "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----": "MIIEow",
}


def test_no_secret_in_a_transcript_is_stored(project):
    said = [form.format(secret) for form, secret in SECRETS.items()]
    turns = [
        {"role": "user", "content": "\n".join(said)},
        *(
            {
                "message": {
                    "role": "assistant",
                    "content": [
                        {
                            "type": "tool_use",
                            "name": "Bash",
                            "input": {"command": "x" * 580 + f" {text}"},
                        }
                    ],
                }
            }
            for text in said
        ),
        {
            "type": "response_item",
            "payload": {"type": "function_call_output", "output": "\n".join(said)},
        },
    ]
    source = read(project, "s.json", "\n".join(map(json.dumps, turns)) + '\n{"torn')
    (project.folder / "s.json").unlink()
    stored = b"".join(path.read_bytes() for path in project.folder.rglob("*") if path.is_file())
    assert [secret for secret in SECRETS.values() if secret[-6:].encode() in stored] == []
    assert source.notes == ("Left out, as not JSON: 1 line.",)


def test_ordinary_talk_of_tokens_is_left_alone():
    text = (
        "max_tokens: 100000; the task-specific-tokenizer-settings; token = get_token(user); "
        "password: $PASS"
    )
    assert redact(text) == text


WHOLE_PDF = pdf(LINES, LINES)
UNREADABLE = {
    "scan.pdf": (pdf(SCAN, SCAN), "no_text", "scanned"),
    "locked.pdf": (pdf(LINES, encrypt="secret"), "encrypted", "password"),
    "half.pdf": (WHOLE_PDF[: len(WHOLE_PDF) * 2 // 3], "truncated", "truncated"),
    "garbled.pdf": (pdf(["!#$%&()*+ ,-/:;<=> ?@[]^_{|}~"] * 9), "no_text", "gibberish"),
    "not.pdf": (b"Sorry, an error occurred.", "damaged", "not such a file"),
    "empty.md": (b" \n", "empty", "empty"),
    "empty.html": (b"<html><head><title>Home</title></head><body></body></html>", "empty", "empty"),
    "shell.html": (
        b'<html><body><div id="root"></div><noscript>You need to enable JavaScript '
        b'to run this app.</noscript><script src="a.js"></script></body></html>',
        "empty",
        "JavaScript",
    ),
    "bot.html": (
        page("<p>This may take a few seconds. Ray ID 8a1</p>", "Just a moment..."),
        "bot_check",
        "bot check",
    ),
    "human.html": (
        page("<p>Please verify you are a human to continue.</p>"),
        "bot_check",
        "bot check",
    ),
    "login.html": (
        page('<h1>Welcome back</h1><form><input type="password"></form><p>Forgot it?</p>'),
        "login_wall",
        "login",
    ),
    "paywall.html": (
        page("<p>The tide came in.</p><p>Subscribe to continue reading.</p>"),
        "login_wall",
        "paywall",
    ),
    "photo.txt": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "binary", "binary"),
    "old.docx": (b"\xd0\xcf\x11\xe0" + b"\0" * 50, "unsupported", "password"),
    "cut.docx": (b"PK\x03\x04" + b"x" * 50, "truncated", "truncated"),
    "sign-in.html": (
        page("<p>Use your work email.</p>", "Sign in - Accounts"),
        "login_wall",
        "login",
    ),
    "down.html": (page("<p>Try later.</p>", "503 Service Unavailable"), "error_page", "503"),
    "big.csv": (b"version https://git-lfs.github.com/spec/v1\n", "unsupported", "LFS"),
    "data.jsonl": (b'{"x": 1}\n', "no_turns", "no turns"),
}


def test_what_cannot_be_read_is_named_and_the_rest_is_kept(project):
    paths = [project.write(name, content) for name, (content, _, _) in UNREADABLE.items()]
    ran = project.cli("ingest", *paths, project.write("good.md", PROSE), "missing.md", "--json")
    failed = {each["origin"]: each for each in ran.json["failed"]}
    assert {name: each["code"] for name, each in failed.items()} == {
        "missing.md": "not_found",
        **{name: code for name, (_, code, _) in UNREADABLE.items()},
    }
    assert all(words in failed[name]["reason"] for name, (_, _, words) in UNREADABLE.items())
    assert (ran.status, [each["origin"] for each in ran.json["sources"]]) == (1, ["good.md"])
    assert len(list(project.folder.glob(".research/sources/*"))) == 1


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2021/5/4", "2021-05-04"),
        ("D:20210504", "2021-05-04"),
        ("May 4th, 2021", "2021-05-04"),
        ("2021-11", "2021-11"),
        ("01/02/2024", "2024"),
        ("soon", None),
    ],
)
def test_dates_are_never_guessed(written, expected):
    assert date_in(written) == expected
