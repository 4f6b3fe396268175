"""A true improvement: both loops run in C."""

import json
import os
from collections import Counter

with open(os.environ["FINDOUT_DATA"], encoding="ascii") as file:
    text = file.read().lower()

not_letters = {code: " " for code in range(128) if not chr(code).isalpha()}
counts = Counter(text.translate(not_letters).split())

top = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:10]
print("__RESULT__", json.dumps({"top_words": top}))
