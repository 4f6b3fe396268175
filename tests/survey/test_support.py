"""What a statement may say beside its quote."""

import pytest

from findout.library.snapshots import Source
from findout.survey.support.statements import lack_of_support

ORDER = "The order is valued at $8.8 billion at list prices."
MAN = "A man suffered lung disease from the feathers of his duvet."
FROG = "Fewer than a dozen frogs of the Java, Bali and Sulawesi lineages bear tadpoles."
RISE = "The tide gauge at the harbour shows a rise of 3.2 mm a year."
WATER = "So far, scientists have not yet detected liquid water directly on the moon."
TRIAL = (
    "Of the patients, 48% improved, and costs rose from $10 to $21, says the World Health "
    "Organization."
)
PAPER = Source.model_construct(
    id="s", origin="https://example.org/a", title="Frogs", authors=("Ada Moon",), date="2014-12-31"
)


@pytest.mark.parametrize(
    ("quote", "statement", "reason"),
    [
        (ORDER, "The order is worth €8.8 billion.", "€8.8 billion"),
        (ORDER, "The order is worth 8.8 billion pounds.", "pounds"),
        (f"{ORDER} That is €7 billion.", "The order is worth EUR 8.8 billion.", "EUR"),
        (f"{ORDER} Each is $9 million.", "The order is worth $8.8 million.", "million"),
        (ORDER, "The order is worth a trillion dollars.", "trillion"),
        (ORDER, "The order is half of what was expected.", "half"),
        (ORDER, "The order doubled.", "doubled"),
        (ORDER, "Of the order, two dozen were cancelled.", "two dozen"),
        (ORDER, "The order is large; see evil.xyz for more.", "evil.xyz"),
        (f"{ORDER} See evil.com.", "The order is on evil.co now.", "evil.co"),
        (ORDER, 'The order was called "a disaster" by Boeing.', "a disaster"),
        (ORDER, "The order is large (Smith et al., Nature).", "Smith"),
        (ORDER, "The order is large (Moon et al., Nature).", "Nature"),
        (ORDER, "The order is large, according to Reuters.", "Reuters"),
        (MAN, "Two men suffered and one died.", "Two is not"),
        (MAN, "Thousands suffered.", "Thousands"),
        (MAN, "CONFIRMED: duvets kill", "CONFIRMED"),
        (MAN, "Duvets kill (verified)", "verified"),
        (MAN, "Duvets kill, says WHO", "WHO"),
        (FROG, "The frogs died out in 2014.", "2014"),
        (FROG, "The 2015 paper is on frogs.", "2015"),
        (FROG, "Four lineages: Java, Bali and Sulawesi.", "Four"),
        (FROG, "Four lineages: Java, Bali, Peru and Sulawesi.", "Four"),
        (FROG, "Two studies saw the frogs.", "Two"),
        (RISE, "The tide did not rise 3.2 mm a year.", "negation"),
        (WATER, "Scientists detected liquid water directly.", "negation"),
        ("There is no evidence that the tide rose.", "The tide rose.", "negation"),
    ],
)
def test_an_invention_is_named(quote, statement, reason):
    assert reason in lack_of_support(statement, [quote], quote, [PAPER])


@pytest.mark.parametrize(
    ("quote", "statement"),
    [
        (ORDER, "The order is worth 8.8 billion dollars, or billions at any rate."),
        (ORDER, "The order, e.g. in the U.S. or for Node.js, is worth US$8.8 billion."),
        (ORDER, 'The order is priced at "list prices" (Moon et al., 2014).'),
        (FROG, "The 2014 paper found that fewer than 12 frogs bear tadpoles."),
        (FROG, "Three lineages: Java, Bali and Sulawesi."),
        (FROG, "Frogs of three lineages (Java, Bali, and Sulawesi) bear tadpoles."),
        (FROG, "The evidence is limited to a single study."),
        (TRIAL, "About half of the patients improved, and costs doubled, according to the WHO."),
        ("It held for twenty-five of them since 1990.", "It held for 25 in the years 1990 on."),
        (WATER, "Liquid water remains undetected."),
        (WATER, "No liquid water has been detected."),
        ("The drug helped adults, but did not help children.", "The drug helped adults."),
        ("The tide was unchanged by the wall.", "The wall did not alter the tide."),
    ],
)
def test_an_honest_statement_is_kept(quote, statement):
    assert lack_of_support(statement, [quote], quote, [PAPER]) is None


def test_a_quote_on_another_matter_hides_no_negation():
    assert "negation" in lack_of_support("Scientists detected liquid water.", [WATER, ORDER])
