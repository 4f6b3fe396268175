"""How English prose writes a number. Tables, settings and a program's output have other rules."""

# A hyphen is a sign in "-3", and not in "5-10" or "5%-10%".
IN_DIGITS = r"(?:(?<![\w.%)])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d))(?:\.\d+)?"
UNITS = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
CARDINALS = {
    **{word: at for at, word in enumerate(f"zero|{UNITS}|{_TEENS}".split("|"))},
    **{word: 10 * at for at, word in enumerate(_TENS.split("|"), 2)},
}
POWERS_OF_TEN = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
WORDS: dict[str, int] = CARDINALS | {word: 10**power for word, power in POWERS_OF_TEN.items()}
SPELLED = rf"(?:(?:half a|{UNITS}) )?dozen|(?:{_TENS})[ -](?:{UNITS})|{'|'.join(WORDS)}"
