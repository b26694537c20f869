"""docs/reference/compatibility.md against botocore's list of operations and the server."""

import re

import botocore.session


def test_every_operation_has_a_row_that_tells_whether_it_is_implemented(db, pytestconfig):
    page = (pytestconfig.rootpath / "docs/reference/compatibility.md").read_text()
    served, unserved = page.partition("## Expiry")[0].split("### Not implemented")
    first_cells = re.findall(r"^\| (.*?) \|", served, re.MULTILINE)
    implemented = re.findall(r"`(\w+)`", " ".join(first_cells))
    missing = re.findall(r"`(\w+)`", unserved.partition("|")[2])
    models = map(botocore.session.get_session().get_service_model, ["dynamodb", "dynamodbstreams"])
    assert sorted(implemented + missing) == sorted(n for m in models for n in m.operation_names)
    for operation in implemented:
        assert "UnknownOperation" not in db.send(operation, {})[1].get("__type", "")
    for operation in missing:
        name, message = db.error(operation)
        assert name == "UnknownOperationException"
        assert operation in message
