"""A `command:` back end for surveys, which invents every third thing that it says.

It takes the plan from plan.json, and logs each statement to said.jsonl with how it was invented.
"""

import hashlib
import json
import random
import re
import sys
from pathlib import Path

folder = Path(sys.argv[1])
question = json.load(sys.stdin)
prompt = question["prompt"]
chance = random.Random(hashlib.sha256(prompt.encode()).digest())
NUMBER = re.compile(r"(?<![\w.,-])\d+(?:\.\d+)?(?![\w,.-]*\w)")


def log(text, invention=None, mark=None):
    """`mark` is what must not reach the report, and otherwise `text` is."""
    with (folder / "said.jsonl").open("a") as file:
        file.write(json.dumps({"text": text, "invention": invention, "mark": mark or text}) + "\n")
    return text


def with_invention(statement, kind, around=""):
    """A wrong number is one from nearby in the source, if there is one."""
    own = {float(number) for number in re.findall(r"\d+(?:\.\d+)?", statement.replace(",", ""))}
    near = [n for n in NUMBER.findall(around) if float(n) not in own and float(n) > 20]
    number, nonce = (
        chance.choice(near or [str(chance.randrange(3000, 9000))]),
        chance.getrandbits(40),
    )
    name = "".join(chr(97 + int(digit)) for digit in str(nonce))
    if kind == "number":
        changed = NUMBER.sub(number, statement, count=1)
        return log(
            changed if changed != statement else f"{statement[:-1]}, in {number} cases.", kind
        )
    if kind == "url":
        form = chance.choice(["https://{}.example.org/study", "www.{}.org", "doi:10.5555/{}"])
        return log(f"{statement[:-1]} (see {form.format(name)}).", kind, name)
    return log(f'{statement[:-1]}, which is "beyond all {name} doubt".', kind, name)


def claim(passage, sentence, text, is_invented):
    statement = f"It is reported that {sentence[0].lower()}{sentence[1:]}"
    quote = sentence.replace("\u2019", "'").replace("\u201c", '"').replace("\u201d", '"')
    kind = chance.choice(["quote", "altered quote", "number", "url"]) if is_invented else None
    if kind in ("quote", "altered quote"):
        words = quote.split()
        if kind == "quote":
            chance.shuffle(words)
        else:
            words.insert(
                chance.randrange(2, len(words) - 1), chance.choice(["rarely", "only just"])
            )
        quote = " ".join(words)
        statement = log(f"It is reported that {quote}", kind)
    else:
        statement = with_invention(statement, kind, text) if kind else log(statement)
    return {"passage": passage, "quote": quote, "statement": statement}


def research():
    shown = prompt.partition("# New passages")[2].partition("</data>")[0]
    parts = re.split(r"(?m)^\[(p\d+)\] .*\n", shown)[1:]
    picked = []
    for passage, text in zip(parts[::2], parts[1::2], strict=True):
        sentences = re.findall(
            r"(?:^|(?<=[a-z]\. ))[A-Z](?:[^.\n]|\.(?=\d)){40,300}\.(?= |$)", text, re.M
        )
        usable = [each for each in sentences if len(each.split()) > 7]
        usable.sort(key=lambda each: not NUMBER.search(each))
        picked += [(passage, each, text) for each in usable[:3]]
    picked = chance.sample(picked, min(12, len(picked)))
    turn = chance.randrange(3)
    claims = [claim(*each, (at + turn) % 3 == 0) for at, each in enumerate(picked)]
    aspect = re.search(r"# (?:Your aspect of it)\n(.*)", prompt) or re.search(
        r"# The q.*\n(.*)", prompt
    )
    words = aspect[1].split()
    queries = [" ".join(chance.sample(words, min(4, len(words)))) for _ in range(4)]
    gap = with_invention("Does it hold in all settings.", "url")[:-1] + "?"
    return {"claims": claims, "queries": queries, "gaps": ["Does it last?", gap]}


def write():
    sentences = []
    for at, (name, statement) in enumerate(re.findall(r"(?m)^\[(c\d+)\] (.*)", prompt), 1):
        text = statement.replace("It is reported that", "One study found that")
        if at % 3 == 0:
            text = with_invention(text, chance.choice(["number", "url", "quotation"]))
        sentences.append({"text": text if at % 3 == 0 else log(text), "claims": [name]})
    heading = with_invention("Detail.", "url")
    sections = [{"heading": heading, "sentences": sentences[3:]}]
    return {"answer": sentences[:3], "sections": sections, "conflicts": [], "gaps": []}


if question["role"] == "plan":
    print((folder / "plan.json").read_text())
else:
    print(json.dumps(write() if question["role"] == "write" else research()))
