"""Spelling out the call that would get past a gate, for whichever door it was refused at."""

import json
from typing import Protocol

# Stands for a number that the caller chooses.
NUMBER = "NUMBER"


class Spell(Protocol):
    def __call__(self, tool: str, /, **arguments: object) -> str: ...


def as_tool(tool: str, /, **arguments: object) -> str:
    given = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in arguments.items())
    return f"{tool}({', '.join(given)})".replace(f'"{NUMBER}"', NUMBER)
