import jsonschema
import pytest

from findout.lab.table.spec import TableSpec
from findout.research.schemas import schema_for

GROUPS = {"outcome": "y", "group": "arm", "treatment": "new", "control": "old"}


@pytest.fixture
def schema(project):
    return schema_for("design", "table", [], data=project.write("t.csv", "arm,x,y\nnew,1,2\n"))


def test_a_model_that_fills_in_every_key_of_a_form_still_gives_a_valid_table(schema):
    for form in schema["$defs"]["TableSpec"]["anyOf"]:
        table = dict.fromkeys(form["properties"], "x") | {"where": {}, "decimal": "."}
        jsonschema.validate({"table": table}, schema)
        TableSpec(**table)


def test_only_the_datas_columns_are_offered(schema):
    jsonschema.validate({"table": GROUPS}, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"table": GROUPS | {"outcome": "purchase_rate"}}, schema)
