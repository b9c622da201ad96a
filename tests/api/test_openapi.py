import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from openapi_spec_validator import OpenAPIV31SpecValidator

from terning import dice
from terning.api.openapi import describe_api
from terning.api.operations import DECLARED
from terning.dice import fit
from terning.verify import verify
from terning.words import ENGLISH
from tests.support.description import Description
from tests.support.two_step import commits

SPEC = Path(__file__).parents[2] / "openapi.yaml"


@pytest.mark.slow
def test_the_committed_description_is_current_and_valid(sqlite_app):
    assert sqlite_app.run("openapi").stdout == SPEC.read_text(), "run: terning openapi > openapi.yaml"
    committed = yaml.safe_load(SPEC.read_text())
    assert list(OpenAPIV31SpecValidator(committed).iter_errors()) == []
    assert sqlite_app.client.read("/openapi.json") == committed | {"servers": [{"url": sqlite_app.url}]}


def test_answers_are_open_to_new_fields_and_requests_are_not():
    schemas = describe_api()["components"]["schemas"]
    requests = {operation.schema.__name__ for operation in DECLARED.values()}
    closed = {name for name, schema in schemas.items() if schema.get("additionalProperties") is False}
    assert closed == requests & schemas.keys() > {"NewRoll"}


def test_each_fields_examples_are_values_that_it_can_have():
    description = Description(spec := describe_api())
    for schema in spec["components"]["schemas"].values():
        for name, field in schema["properties"].items():
            for example in field.get("examples", ()):
                description.validate(example, field)
                assert name != "code" or f"notation.{example}" in ENGLISH.texts
                assert name != "notation" or dice.parse(example).canonical == example


@pytest.mark.parametrize(("schema", "path"), [("Odds", "/v1/odds"), ("Setup", "/v1/setup")])
def test_an_example_answer_is_what_its_notation_gets(sqlite_app, schema, path):
    fields = describe_api()["components"]["schemas"][schema]["properties"]
    example = {name: field["examples"][0] for name, field in fields.items() if "examples" in field}
    answer = sqlite_app.client.read(path, notation=example["notation"])
    for name in example.keys() & answer.keys() - {"share_url"}:
        assert (round(answer[name], 3) if isinstance(answer[name], float) else answer[name]) == example[name]


def test_each_example_answer_fits_its_schema_and_the_roll_verifies():
    description = Description(spec := describe_api())
    schemas = spec["components"]["schemas"]
    examples = {name: schema["examples"][0] for name, schema in schemas.items() if "examples" in schema}
    for name, example in examples.items():
        description.validate(example, schemas[name])
    [[key]] = schemas["Log"]["properties"]["keys"]["examples"]
    assert [verify(examples[name], key=key).verdict for name in ("Roll", "Proof")] == ["verified"] * 2
    die = examples["DieStats"]
    assert die["chi_square"] == pytest.approx(fit.chi_square(die["faces"], [10] * 6), abs=0.001)


def test_the_example_refusals_are_what_the_server_says(sqlite_app):
    api, owner, deleted = sqlite_app.client, sqlite_app.client.new_room(), sqlite_app.client.new_room()
    deleted.request("DELETE", deleted.path)
    answers = [
        api.request("POST", "/v1/rolls", json=[]),
        api.request("GET", "/v1/rolls", headers={"Authorization": "Basic x"}),
        owner.new_player("Red").post(f"{owner.path}/rolls", notation="2d6", player="Blue"),
        api.get("/v1/rolls/unknown"),
        api.post(f"/v1/rolls/{api.roll()['id']}/finish", client_seeds=["00" * 32]),
        api.get(deleted.path),
        api.post("/v1/rolls", label="x" * 70_000),
        api.request("POST", "/v1/rolls", data="2d6", headers={"Content-Type": "text/html"}),
        api.post("/v1/rolls", notation="2d6", rounds=0),
    ]
    responses = describe_api()["components"]["responses"]
    for said in (answer.json() for answer in answers):
        [body] = responses[said["type"].rpartition(":")[2]]["content"].values()
        assert said == body["example"]


def test_each_example_request_is_accepted(sqlite_app):
    site, two_step = sqlite_app.new_site(), {"client_commits": commits([bytes(range(32, 64)).hex()])}
    for path, methods in describe_api()["paths"].items():
        if body := methods.get("post", {}).get("requestBody"):
            owner = site.new_room()
            roll = owner.roll("5d6", **({} if path.endswith("reroll") else two_step))
            example = body["content"]["application/json"]["example"]
            answer = site.post(path.format(room=owner.room, id=roll["id"]), **example)
            assert answer.ok, answer.text


def test_the_docs_page_loads_all_its_files_from_the_server(sqlite_app):
    page = sqlite_app.client.get("/docs")
    files = re.findall(r'(?:src|href)="(?!data:)([^"]+)"', page.text)
    assert len(files) >= 3
    assert all(file.startswith("/") and sqlite_app.client.get(file).ok for file in files)
    assert page.headers["Content-Security-Policy"].startswith("default-src 'self'")


def test_schemathesis_finds_no_failure_and_no_mismatch(database, node):
    # The cases at each limit go to the stricter database.
    phases = "examples,coverage" if database == "postgres" else "examples,fuzzing"
    node.start(workers=1)
    owner = node.client.new_room()
    owner.roll("5d6")
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    done = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{node.url}/openapi.json"),
            *("--seed", "1", "--max-examples", "15", "--phases", phases),
            *("--checks", f"{checks},response_headers_conformance", "--suppress-health-check", "all"),
            *("--header", f"Authorization: Bearer {owner.token}", "--generation-database", "none"),
            *("--exclude-operation-id", "follow_rolls"),  # Its answer never ends.
        ],
        cwd=node.folder,
        env=node.environment | {"NO_PROXY": "127.0.0.1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert '"status":500' not in node.log
