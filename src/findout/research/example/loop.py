"""The baseline: find words one character at a time."""

import json
import os

with open(os.environ["FINDOUT_DATA"], encoding="ascii") as file:
    text = file.read().lower()

counts: dict[str, int] = {}
word = ""
for character in text + "\n":
    if character.isalpha():
        word += character
    elif word:
        counts[word] = counts.get(word, 0) + 1
        word = ""

top = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:10]
print("__RESULT__", json.dumps({"top_words": top}))
