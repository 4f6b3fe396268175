"""True and altered quotes from six papers, beside two simpler ways of matching."""

import re
import sys
import tempfile
import unicodedata
from collections import Counter

from findout import Workspace
from public_data import DATA, json_lines


def letters_and_digits(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def main() -> int:
    accepted: Counter[tuple[str, bool]] = Counter()
    quotes = json_lines(DATA / "pdfs/quotes.jsonl")
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        for source in workspace.ingest([DATA / "pdfs"]).sources:
            text = workspace.source(source.id).text
            folded, bare = " ".join(text.split()), letters_and_digits(text)
            for each in (each for each in quotes if source.origin.endswith(each["pdf"])):
                quote, check = each["quote"], workspace.check_quote(source.id, each["quote"])
                accepted["exact, whitespace folded", each["true"]] += (
                    " ".join(quote.split()) in folded
                )
                accepted["letters and digits only", each["true"]] += (
                    letters_and_digits(quote) in bare
                )
                accepted["findout", each["true"]] += check.found
    true = sum(each["true"] for each in quotes)
    print(
        f"| matching | true quotes found, of {true} | altered accepted, of "
        f"{len(quotes) - true} |\n|---|---|---|"
    )
    for name in dict.fromkeys(name for name, _ in accepted):
        print(f"| {name} | {accepted[name, True] / true:.1%} | {accepted[name, False]} |")
    met = accepted["findout", False] == 0 and accepted["findout", True] >= 0.93 * true
    print(f"\nTarget {'met' if met else 'MISSED'}: none altered, and at least 93% of the true.")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
