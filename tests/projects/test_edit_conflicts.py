"""No change to a definition silently replaces another."""

from tests.support.deployment import DEMO_FLOW


def worded(text):
    return DEMO_FLOW.replace("How many seats?", text)


def test_a_write_from_a_stale_etag_is_refused(shared):
    def save(source, tag):
        return shared.admin.put("/flows/shared", json={"source": source}, headers={"If-Match": tag})

    opened = save(DEMO_FLOW, "none").json()["etag"]
    assert save(DEMO_FLOW, "none").status_code == 412
    latest = save(f"# Only a comment\n{DEMO_FLOW}", opened).json()["etag"]
    assert save(worded("Mine?"), opened).json()["code"] == "edit_conflict"
    for tag, status in ((opened, 412), (latest, 200)):
        assert (
            shared.admin.post("/flows/shared/publish", headers={"If-Match": tag}).status_code
            == status
        )

    tag = {"If-Match": shared.admin.put("/personas/both", json={"name": "A"}).json()["etag"]}
    answers = [shared.admin.patch("/personas/both", json={"name": n}, headers=tag) for n in "BC"]
    assert [answer.status_code for answer in answers] == [200, 412]


def test_apply_leaves_a_console_edit_alone_and_refuses_to_clash_with_it(shared):
    file = "flows/contested.yaml"

    def refusal(source, **options):
        return shared.admin.post("/project", json={"files": {file: source}, **options}).json()[
            "detail"
        ]

    shared.apply({file: DEMO_FLOW})
    shared.admin.put("/flows/contested", json={"source": worded("Console?")})
    assert shared.apply({file: DEMO_FLOW})[file] == ("unchanged", 1)
    assert "also changed on the server" in refusal(worded("File?"))
    assert "also changed on the server" in refusal(worded("File?"), draft=True)

    shared.admin.post("/flows/contested/publish")
    assert shared.apply({file: DEMO_FLOW})[file] == ("edited", 2)
    assert "--force" in refusal(worded("File?"))
    assert shared.apply({file: worded("Console?")})[file] == ("unchanged", 2)
    assert shared.apply({file: worded("File?")})[file] == ("published", 3)

    shared.admin.post("/flows/contested/rollback", json={"version": 1})
    assert shared.apply({file: worded("File?")}, force=True)[file] == ("published", 5)
