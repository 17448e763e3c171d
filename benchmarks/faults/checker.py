"""The guarantees, judged from the clients' logs and from the ledger of effects."""

import re
from collections import Counter, defaultdict

from tests.support.client import shown, types


def violations(logs, effects):
    """Each is (guarantee, evidence). An effect is (name, subject, idempotency key)."""
    found = [violation for log in logs for violation in _of_conversation(log)]
    return found + list(_of_effects(logs, effects))


def restarts(logs):
    return [("no restart", log.stored["id"]) for log in logs if "reset" in types(log.events)]


def _of_conversation(log):
    if log.stored is None:
        yield "not lost", "a visitor could not begin"
        return
    id, messages = log.stored["id"], log.stored["messages"]
    turns = [message.turn for message in log.sent]
    typed = [(m.id, m.text, m.turn) for m in log.sent if not m.starts_flow]
    kept = [(m["id"], m["content"], m["turn"]) for m in messages if m["role"] == "user"]
    if lost := set(typed) - set(kept):
        yield "not lost", f"{id}: {sorted(lost, key=str)}"
    elif kept != typed or turns != list(range(1, len(turns) + 1)):
        yield "in order", f"{id}: sent {typed}, stored {kept}"
    ends = Counter(e.data["turn"] for e in log.events if e.type in ("complete", "error"))
    for sent in log.sent:
        answers = [m for m in messages if m["turn"] == sent.turn and m["role"] != "user"]
        if sent.later:
            answers, later = answers[:1], tuple(m["content"] for m in answers[1:])
            if later != sent.later:
                yield "every deadline fires", f"{id}: {later}"
        yield from _of_turn(f"{id}, {sent.text!r}", sent, answers, ends[sent.turn])
    if log.stored["working"] or log.stored["answeredTurn"] < log.stored["lastTurn"]:
        yield "not stuck", f"{id} is at turn {log.stored['answeredTurn']}"
    stored = [m["content"] for m in messages if m["role"] == "assistant"]
    if shown(log.events) != stored:
        yield "ends with the stored text", f"{id}: saw {shown(log.events)}, stored {stored}"


def _of_turn(where, sent, answers, ends):
    if not answers:
        yield "not lost", f"{where} has no answer"
    elif len(answers) > 1 or ends > 1:
        yield "answered once", f"{where}: {len(answers)} answers, announced {ends} times"
    elif not re.fullmatch(sent.expects, answers[0]["content"]):
        yield "answered rightly", f"{where}: {answers[0]['content']!r}"
    elif sent.heard is not None and sent.heard[: 1 if sent.later else None] != [
        answers[0]["content"]
    ]:
        yield "ends with the stored text", f"{where}: its own stream showed {sent.heard}"


def _of_effects(logs, effects):
    keys = defaultdict(list)
    for name, subject, key in effects:
        keys[name, subject].append(key)
    for (name, subject), used in keys.items():
        if name == "charge" and len(used) > 1:
            yield "at most once", f"{name} {subject} ran {len(used)} times"
        if len(set(used)) > 1:
            yield "one key for each effect", f"{name} {subject} had {used}"
    for key, sharers in Counter(used[0] for used in keys.values()).items():
        if sharers > 1:
            yield "one key for each effect", f"{sharers} effects had {key}"
    # A charge that was interrupted may never have begun.
    asked = (effect for log in logs for sent in log.sent for effect in sent.effects)
    for name, subject in asked:
        if name != "charge" and (name, subject) not in keys:
            yield "at least once", f"{name} {subject} never ran"
