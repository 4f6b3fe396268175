"""The guard alone, with an injected resolver. Nothing here opens a connection."""

import pytest

from findout import FindoutError
from findout.web.guard import check_url
from findout.web.identifiers import arxiv_id_of, doi_of, key_of, references_in

PUBLIC = "93.184.216.34"


def check(url, *addresses, proxied=False):
    return check_url(url, lambda _: list(addresses), proxied=lambda _: proxied)


@pytest.mark.parametrize(
    "host",
    [
        *(
            "127.0.0.1",
            "127.1",
            "2130706433",
            "0x7f000001",
            "0177.0.0.1",
            "0x7f.0.0.1",
            "127.0.0.1.",
            "0",
        ),
        *(
            "\uff11\uff12\uff17\u3002\uff10\u3002\uff10\u3002\uff11",
            "%31%32%37.0.0.1",
            "\u2460\u2461\u2466.0.0.1",
        ),
        *(
            "localhost",
            "LOCALHOST.",
            "app.localhost",
            "metadata.google.internal",
            "printer.local",
            "intranet",
        ),
        *(
            "10.0.0.1",
            "172.16.0.1",
            "192.168.1.1",
            "100.100.100.200",
            "169.254.169.254",
            "168.63.129.16",
        ),
        *("192.0.0.192", "224.0.0.1", "255.255.255.255", "198.18.0.1"),
        *(
            "[::1]",
            "[::]",
            "[::ffff:127.0.0.1]",
            "[::ffff:a9fe:a9fe]",
            "[::127.0.0.1]",
            "[fe80::1%25eth0]",
        ),
        *("[fd00:ec2::254]", "[64:ff9b::a00:1]", "[2002:7f00:1::]", "[fec0::1]", "[ff02::1]"),
        *(
            "user:secret@example.com",
            "example.com\\@10.0.0.1",
            "exa mple.com",
            "example.com:99999",
            "",
        ),
    ],
)
@pytest.mark.parametrize("proxied", [False, True])
def test_every_spelling_of_a_near_address_is_refused(host, proxied):
    with pytest.raises(FindoutError) as refusal:
        check(f"http://{host}/page", PUBLIC, proxied=proxied)
    assert refusal.value.code == "url_refused"
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    "url",
    [
        "file:///etc/passwd",
        "ftp://example.com/",
        "gopher://example.com",
        "http://example.com/\r\nX: y",
    ],
)
def test_other_schemes_and_control_characters_are_refused(url):
    with pytest.raises(FindoutError, match="refused"):
        check(url, PUBLIC)


def test_a_name_is_refused_if_any_of_its_addresses_is_near():
    with pytest.raises(FindoutError, match=r"10\.1\.2\.3"):
        check("https://example.com/", PUBLIC, "10.1.2.3")
    target = check("https://Bücher.example/a?b=c#d", PUBLIC, "2606:4700::1", "64:ff9b::5db8:d822")
    assert (target.url(), len(target.addresses)) == ("https://xn--bcher-kva.example/a?b=c", 3)


def test_an_exemption_is_for_its_own_host_and_port(monkeypatch):
    monkeypatch.setenv("FINDOUT_ALLOW_HOSTS", "wiki.corp.example, docs.example:8080")
    assert check("http://wiki.corp.example:9/", "10.0.0.1").addresses == ("10.0.0.1",)
    assert check("http://docs.example:8080/", "10.0.0.1").port == 8080
    for url in ("http://docs.example/", "http://a.wiki.corp.example/"):
        with pytest.raises(FindoutError, match="FINDOUT_ALLOW_HOSTS"):
            check(url, "10.0.0.1")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        *(
            (form, "2401.01234")
            for form in (
                "2401.01234",
                "arXiv:2401.01234",
                "arxiv.org/abs/2401.01234",
                "arXiv:2401.01234 [cs.CL]",
            )
        ),
        *(
            (form, "2401.01234")
            for form in (
                "https://doi.org/10.48550/arXiv.2401.01234",
                "https://arxiv.org/pdf/2401.01234.pdf",
            )
        ),
        ("http://export.arxiv.org/pdf/2401.01234v2?download=1", "2401.01234v2"),
        ("https://arxiv.org/html/0704.0001v1/#S2", "0704.0001v1"),
        ("math.CA/0611800", "math/0611800"),
        ("https://www.arxiv.org/abs/hep-th/9901001v3", "hep-th/9901001v3"),
        ("https://arxiv.org.evil.example/abs/2401.01234", None),
        ("3.14159", None),
    ],
)
def test_arxiv_ids_in_every_form(written, expected):
    assert arxiv_id_of(written) == expected


def test_dois_and_urls_have_one_key_each():
    assert {
        doi_of(form)
        for form in ("10.1000/A(1)b", "DOI: 10.1000/a(1)B", "https://dx.doi.org/10.1000%2Fa(1)b")
    } == {"10.1000/a(1)b"}
    assert key_of("https://www.Example.com/a/?utm_source=x&b=1#top") == key_of(
        "http://example.com/a?b=1"
    )
    found = references_in(
        "See (doi:10.1000/a(1)b), [this](https://example.com/x_(y)). Or arXiv:2401.01234v2."
    )
    assert [key_of(text) for _, text in found] == [
        "doi:10.1000/a(1)b",
        "url:example.com/x_(y)",
        "arxiv:2401.01234",
    ]


def test_a_doi_runs_over_a_line_end_but_not_into_the_next_reference():
    text = "doi:10.1002/zoo.\n20375) and doi:10.1000/end.\n12. Next reference"
    assert [doi for _, doi in references_in(text, wrapped=True)] == [
        "10.1002/zoo.20375",
        "10.1000/end",
    ]
