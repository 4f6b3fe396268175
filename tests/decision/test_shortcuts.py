"""The quick ways through the copy check and the number check agree with the full ones."""

import random

from findout.evidence import independence
from findout.library.quotes.numbers import numbers_in


def test_texts_are_never_told_apart_by_words_if_their_shingles_agree():
    chance, outcomes = random.Random(1), set()
    for _ in range(300):
        words = [f"w{chance.randrange(500)}" for _ in range(chance.randint(1, 200))]
        edited = words[: chance.randint(1, len(words))]
        edited += [f"x{n}" for n in range(chance.choice((0, 3, 8, 20, 300)))]
        one, other = " ".join(words), " ".join(edited)
        ours, theirs = map(independence._shingles, (one, other))
        agree = len(ours & theirs) >= 0.9 * max(1, min(len(ours), len(theirs)))
        outcomes.add((agree, independence._differ_in_words(one, other)))
    assert outcomes == {(True, False), (False, False), (False, True)}


def test_numbers_are_the_same_in_plain_text_as_beside_an_accent():
    chance = random.Random(1)
    parts = ["-", ".", ",", " ", "%", ")", "1", "250", "x", "Twelve", "dozen", "tent", "half a "]
    for _ in range(2000):
        text = "".join(chance.choices(parts, k=6))
        assert numbers_in(text) == numbers_in(f"{text} \u00e9")
