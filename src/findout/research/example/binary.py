"""A change that does nothing: reading the file was never where the time went."""

import json
import os

with open(os.environ["FINDOUT_DATA"], "rb") as file:
    text = file.read().decode("ascii").lower()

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
