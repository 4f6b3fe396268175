"""A `command:` back end that plays a script. A reply that is a string is printed as it is."""

import json
import sys
from pathlib import Path

folder = Path(sys.argv[1])
question = json.load(sys.stdin)
with (folder / "asked.jsonl").open("a+") as log:
    log.seek(0)
    turn = sum(json.loads(line)["role"] == question["role"] for line in log)
    print(json.dumps(question), file=log)
replies = json.loads((folder / "script.json").read_text())[question["role"]]
reply = replies[min(turn, len(replies) - 1)]
print(reply if isinstance(reply, str) else json.dumps(reply))
