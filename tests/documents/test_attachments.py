"""Files in messages and in flows."""

import io
import json

import pytest
from PIL import Image

from tests.support import documents
from tests.support.client import Chat
from tests.support.provider import Answer, Refuse


def seen_by_model(provider, question):
    return provider.calls_about(question)[-1].texts("user")[-1]


def test_documents_reach_the_model_and_stay_for_later_turns(shared, provider):
    chat, question = shared.chat(), provider.script(Answer(["Read."]))
    files = {
        "report.pdf": documents.pdf("Revenue rose"),
        "名前.csv": "名前,住所\n佐藤太郎,東京\n".encode("utf-16"),
    }
    turn = chat.attach(question, files, id="m").json()
    assert "Revenue rose" in seen_by_model(provider, question)
    assert "佐藤太郎,東京" in seen_by_model(provider, question)
    assert [(f["name"], f["mediaType"], f["notice"]) for f in turn["files"]] == [
        ("report.pdf", "application/pdf", None),
        ("名前.csv", "text/csv", None),
    ]
    assert chat.view()["messages"][0]["files"] == turn["files"]

    assert chat.attach(question, files, id="m").json()["turn"] == 1
    assert chat.attach(question, {"other.txt": b"other"}, id="m").status_code == 409
    chat.say(later := provider.script(Answer(["Still."])))
    assert "Revenue rose" in provider.calls_about(later)[0].texts("user")[0]


def test_a_file_that_cannot_be_read_whole_gets_a_notice(shared, provider):
    files = {
        "scan.pdf": documents.pdf(None),
        "locked.pdf": documents.pdf("Secret", password="pw"),
        "long.txt": b"word " * 110_000,
    }
    question = provider.script(Answer(["I see."]))
    turn = shared.chat().attach(question, files).json()
    scan, locked, long, window = turn["messages"][0]["notices"]
    assert [file["notice"] for file in turn["files"]] == [scan, locked, long]
    assert "probably a scan" in scan
    assert "password" in locked
    assert "more than 500,000 characters" in long
    assert "long.txt is too long for the model" in window
    assert "locked.pdf is protected by a password" in seen_by_model(provider, question)


@pytest.mark.parametrize("declared", [True, False])
def test_a_model_without_vision_says_so(shared, provider, declared):
    llm = f"vendor: openai_compat\nurl: {provider.url}/v1\nmodel: m\nvision: {not declared}"
    refusal = [Refuse(400, "image_url is only supported by certain models.")] * (not declared)
    question = provider.script(*refusal, Answer(["What is in it?"]))
    turn = (
        shared.chat(shared.add_agent(llm)).attach(question, {"cat.png": documents.image()}).json()
    )
    assert "cannot see images, so cat.png was not read" in turn["messages"][0]["notices"][0]
    assert not provider.calls_about(question)[-1].texts("image")


def test_limits_are_refused_with_their_cause(shared):
    chat = shared.chat()
    many = chat.attach("hi", {f"{n}.txt": b"a" for n in range(11)}).json()
    large = chat.attach("hi", {"big.bin": bytes(21 * 2**20)}).json()
    assert (many["status"], many["code"]) == (413, "too_many_files")
    assert (large["code"], large["detail"]) == (
        "file_too_large",
        "big.bin is 21.0 MB, and the limit is 20 MB.",
    )
    assert chat.view()["messages"] == []


def test_a_download_cannot_run_as_a_page_and_follows_the_conversations_rights(shared):
    page = b"<html><script>alert(1)</script>hello</html>"
    (file,) = shared.chat().attach("", {"../é;x.html": page}).json()["files"]
    download = shared.visitor.get(shared.api.url + file["url"])
    assert (file["name"], download.content) == ("é;x.html", page)
    assert download.headers["Content-Disposition"].startswith("attachment;")
    assert download.headers["Content-Security-Policy"].startswith("sandbox")

    private = Chat.begin(shared.admin, shared.add_agent(public=False))
    url = shared.api.url + private.attach("", {"a.txt": b"secret"}).json()["files"][0]["url"]
    assert (shared.visitor.get(url).status_code, shared.admin.get(url).content) == (404, b"secret")


CLAIM = """
name: Claim
slots:
  invoice: {type: file, accept: [.txt, .pdf]}
  copy: {type: file}
  email: {type: email}
  total: {type: number}
  due: {type: date}
  vendor: {type: text}
start: invoice
nodes:
  invoice: {type: question, slot: invoice, ask: "Your invoice?", next: read}
  read: {type: extract, from: invoice, slots: [email, total, due, vendor],
    next: total, on_error: bad}
  bad: {type: end, say: I cannot read that.}
  total: {type: question, slot: total, ask: "Total?", next: vendor}
  vendor: {type: question, slot: vendor, ask: "Vendor?", next: keep}
  keep: {type: tool, tool: shout, args: {source: invoice}, into: copy, next: done}
  done: {type: end, say: "{{ invoice }}: {{ total }} to {{ vendor }}."}
"""


def test_a_flow_takes_a_file_and_fills_slots_that_it_bears_out(shared, provider):
    agent = shared.add_agent(flows={"claim": CLAIM})
    chat = shared.chat(agent, flow="claim")
    for wrong in (chat.say("soon"), chat.attach("", {"cat.png": documents.image()}).json()):
        assert wrong["reply"].startswith("Sorry, I need an attached file (.txt, .pdf).")

    reading = {
        "values": {"due": "2027-03-14", "vendor": "Invented Ltd"},
        "quotes": {"due": "14 March 2027"},
    }
    marker = provider.script(Answer([json.dumps(reading)]), purpose="extract")
    invoice = (
        f"{marker}\nWrite to pay@example.com by 14 March 2027.\nSub total: 3\nTotal: $1,250.50"
    )
    turn = chat.attach("here", {"inv.txt": invoice.encode()}).json()
    assert turn["reply"] == "Vendor?"
    assert turn["slots"] == {
        "invoice": {k: v for k, v in turn["files"][0].items() if k != "notice"},
        "email": "pay@example.com",
        "total": 1250.5,
        "due": "2027-03-14",
    }
    writes = shared.admin.get(f"{chat.path}/audit").json()["writes"]
    assert {w["slot"] for w in writes if w["origin"] == "extract"} == {"email", "total", "due"}

    turn = chat.say("Acme")
    assert turn["reply"] == "inv.txt: 1250.5 to Acme."
    assert shared.visitor.get(shared.api.url + turn["slots"]["copy"]["url"]).text == invoice.upper()
    scan = shared.chat(agent, flow="claim").attach("", {"scan.pdf": documents.pdf(None)})
    assert scan.json()["reply"] == "I cannot read that."


def test_what_a_model_reads_from_an_image_is_confirmed_before_it_is_stored(shared, provider):
    flow = """
name: Photo
slots: {photo: {type: file}, snapped_total: {type: integer}}
start: photo
nodes:
  photo: {type: question, slot: photo, ask: "Photo?", next: read}
  read: {type: extract, from: photo, slots: [snapped_total], next: total}
  total: {type: question, slot: snapped_total, ask: "Total?", next: done}
  done: {type: end}
"""
    reading = Answer(['{"values": {"snapped_total": 48}, "quotes": {}}'])
    provider.script(reading, purpose="extract", message="snapped_total")
    chat, photo = shared.chat(shared.add_agent(flows={"photo": flow}), flow="photo"), io.BytesIO()
    Image.new("RGB", (8, 8)).save(photo, "PNG")
    asked = chat.attach("", {"receipt.png": photo.getvalue()}).json()
    assert ("48" in asked["reply"], "snapped_total" in asked["slots"]) == (True, False)
    assert chat.say("yes")["slots"]["snapped_total"] == 48
