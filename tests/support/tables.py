from findout import Contract
from findout.lab.table.analysis import judge_table
from findout.lab.table.sample import read_sample
from findout.lab.table.spec import TableSpec

TWO_GROUPS = {"outcome": "score", "group": "arm", "treatment": "new", "control": "old"}


def analyse(path, table, experiments=1, **terms):
    spec = TableSpec(**table)
    contract = Contract(**{"metric": "effect", "comparator": ">", "target": 0, **terms})
    return judge_table(read_sample(path, spec), spec, contract, experiments)


def csv_of(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"
