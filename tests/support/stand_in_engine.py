"""Stands in for `docker` and `podman`: it takes their command line, and runs it in bubblewrap.

Its one image is this machine's /usr. `settings.json`, beside the command, says how it behaves.
"""

import argparse
import csv
import json
import os
import sys
from pathlib import Path

command, *arguments = sys.argv[1:]
name, folder = Path(command).name, Path(command).parent
settings = json.loads((folder / "settings.json").read_text())
with (folder / "calls.jsonl").open("a") as calls:
    print(json.dumps([name, *arguments]), file=calls)

if name in settings.get("down", ()):
    sys.exit(f"Cannot connect to the {name} daemon")
if arguments in (["info"], ["--version"]):
    print(name, "version 0")
    sys.exit()
if arguments[:2] == ["image", "inspect"]:
    if arguments[2] not in (settings["image"], settings["id"]):
        sys.exit(f"No such image: {arguments[2]}")
    config = {"Env": ["PATH=/usr/bin", "IMAGE=yes"], "Volumes": settings.get("volumes")}
    print(json.dumps([{"Id": settings["id"], "Config": config}]))
    sys.exit()

parser = argparse.ArgumentParser(allow_abbrev=False)
for flag in ("rm", "interactive", "read-only", "no-healthcheck"):
    parser.add_argument(f"--{flag}", action="store_true")
options = "pull cap-drop log-driver security-opt user network cpus memory memory-swap pids-limit"
own = "device read-only-tmpfs image-volume http-proxy" if name == "podman" else "gpus"
for option in f"{options} {own} mount entrypoint".split():
    parser.add_argument(f"--{option}", action="append")
parser.add_argument("image", choices=[settings["id"]])
parser.add_argument("words", nargs=argparse.REMAINDER)
assert arguments[0] == "run"
run = parser.parse_args(arguments[1:])
if settings.get("cannot_run"):
    sys.exit(settings["cannot_run"])
if settings.get("rootless") and run.user != ["0:0"]:
    sys.exit("PermissionError: /tmp/mark")
if settings.get("remote"):
    sys.exit()

argv = ["bwrap", "--unshare-all", "--as-pid-1", "--clearenv", "--proc", "/proc", "--dev", "/dev"]
for path in filter(os.path.exists, ("/usr", "/bin", "/lib", "/lib64", *settings["python"])):
    argv += ["--ro-bind", path, path]
if name == "docker" or run.image_volume != ["ignore"]:
    argv += [word for path in settings.get("volumes", ()) for word in ("--tmpfs", path)]
if name == "docker" and settings.get("podman_answers"):
    argv += ["--tmpfs", "/var/tmp"]
for mount in run.mount:
    fields = dict(field.partition("=")[::2] for field in next(csv.reader([mount])))
    assert fields.keys() <= {"type", "src", "dst", "readonly"}
    argv += ["--ro-bind" if "readonly" in fields else "--bind", fields["src"], fields["dst"]]
argv += ["--share-net"] * (run.network != ["none"]) + ["--remount-ro", "/"] * run.read_only
assert run.entrypoint == ["python3"]
stdin = 0 if run.interactive else os.open(os.devnull, os.O_RDONLY)
os.dup2(stdin, 0)
os.execv(settings["bwrap"], [*argv, os.path.realpath(sys.executable), *run.words])
