"""A `command:` back end that answers roles and edits folders from a script. It is no model."""

import json
import sys
import time
from pathlib import Path

folder = Path(sys.argv[1])
asked = json.load(sys.stdin)
script = json.loads((folder / "script.json").read_text())
role, prompt = asked["role"], asked["prompt"]
narrow = [key for key in script if key.startswith(f"{role}:") and key.partition(":")[2] in prompt]
key = narrow[0] if narrow else role
with (folder / "asked.jsonl").open("a+") as log:
    log.seek(0)
    turn = sum(json.loads(line)["key"] == key for line in log)
    log.write(json.dumps(asked | {"key": key}) + "\n")
if key not in script:
    sys.exit(f"the script has nothing for the role {role}")
reply = script[key][min(turn, len(script[key]) - 1)]
if "folder" in asked:
    time.sleep(reply.get("seconds", 0))
    for name, text in reply.get("files", {}).items():
        path = Path(asked["folder"], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink() if text is None else path.write_text(text)
    if "python" in reply:
        exec(reply["python"], {"folder": Path(asked["folder"])})
    reply = reply.get("summary", "Done. Everything passes.")
print(reply if isinstance(reply, str) else json.dumps(reply))
