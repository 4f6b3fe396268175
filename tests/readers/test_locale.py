"""Non-ASCII paths, arguments and output, under a locale that knows only ASCII."""

import pytest

from support.tutorials import run_tutorial

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
SESSION = """
```console
$ findout tutorial
$ cd findout-tutorial/spent
$ git init --quiet --initial-branch=main && git add --all && git commit --quiet -m Start
$ echo "Die Gebühr im Hafen 東京 stieg seit 1990 um 3.2 Prozent." > "Gebühr 東京.md"
$ findout ingest "Gebühr 東京.md"
Gebühr 東京
$ findout retrieve Gebühr
Hafen 東京
$ findout survey "Wie stieg die Gebühr im Hafen?" --sources "Gebühr 東京.md"
$ echo 'Sie "stieg seit 1990 um 3.2 Prozent" ([Quelle](<Gebühr 東京.md>)).' > Bericht-ü.md
$ findout check Bericht-ü.md
$ findout scan --all
$ mkdir Maß; echo 'echo "Größe: $1"' > Maß/größe.sh
$ cat > Maß/plän.toml <<'END'
> question = "Wächst die Größe?"
> contract = { metric = "Größe", comparator = ">", target = 1, deterministic = true }
> hypothesis = [
>   { statement = "Kühlen hilft", run = "sh größe.sh 0" },
>   { statement = "Wärmen hilft", run = "sh größe.sh 2" },
> ]
> END
$ findout research --plan Maß/plän.toml --no-gates
h2 supported: Wärmen hilft
$ findout dead-end check "Kühlen hilft"   # exit 1
$ findout decision init --question "Welche Lösung?"
$ findout finding create Gebühr "Sie stieg." --source "Gebühr 東京.md" --quote "im Hafen 東京"
$ findout candidate create 東京
$ findout criteria set Größe=5
$ findout decision status
Welche Lösung?
$ findout init "Beträge summieren" --requirement "Centgenau für Beträge"
$ findout roadmap add "Genaue Beträge" --goal "Summen in €" --requirement REQ-01
$ git add --all && git commit --quiet -m Pläne
$ findout settings set research_backend host
$ findout quick "Füge Grüße hinzu" --check "test -f grüße.txt" --no-gates   # exit 3
$ (cd .planning/.cache/worktrees/* && echo Grüße > grüße.txt)
$ findout answer "$(ls .planning/runs)" --file ../answers/done.json
$ cat grüße.txt
Grüße
$ findout progress
Genaue Beträge
$ gd research status --text
Wächst die Größe?
$ findout audit
$ findout export trials
$ findout report --html Übersicht.html
$ grep -o "Welche Lösung" Übersicht.html
Welche Lösung
```
"""


@pytest.mark.slow
def test_the_main_commands_work_in_an_ascii_locale(project):
    page = project.write("session.md", SESSION)
    printed = "".join(run_tutorial(page, project.folder, env=ASCII_LOCALE))
    assert project.folder.name in printed
    assert "\\udc" not in printed
