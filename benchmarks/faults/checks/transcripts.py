"""What is stored, against what the client sent and was shown."""

from collections import defaultdict

from benchmarks.faults.provider import gist


def violations(log, evidence):
    stored = log.stored
    if stored["working"] or stored["answeredTurn"] < stored["lastTurn"]:
        yield "not stuck", f"at turn {stored['answeredTurn']} of {stored['lastTurn']}"
    # The others are effects whose outcome a fault left in doubt.
    if kinds := set(evidence.repairs.get(log.id, ())) - {"tool", "undo"}:
        yield "faults that pass need no repair", kinds
    answers = [message["content"] for message in log.messages("assistant")]
    if log.screen is not None and _not_empty(log.screen.values()) != _not_empty(answers):
        yield "ends with the stored text", f"saw {[*log.screen.values()]}, stored {answers}"
    if twice := [turn for turn, times in log.ends.items() if times > 1]:
        yield "answered once", f"turns {twice} were announced twice"
    if log.is_whole:
        yield from _of_turns(log)


def _not_empty(texts):
    return [text for text in texts if text]


def _of_turns(log):
    turns = [sent.turn for sent in log.sent]
    typed = [(sent.id, sent.text, sent.turn) for sent in log.sent if not sent.flow]
    kept = [(m["id"], m["content"], m["turn"]) for m in log.messages("user")]
    if lost := set(typed) - set(kept):
        yield "not lost", sorted(lost)
    elif kept != typed or turns != list(range(1, len(turns) + 1)):
        yield "in order", f"sent {typed}, stored {kept}"
    answers = defaultdict(list)
    for message in log.stored["messages"]:
        if message["role"] != "user":
            answers[message["turn"]].append(message["content"])
    for sent in log.sent:
        if sent.expects is not None:
            yield from _of_turn(sent, answers[sent.turn])


def _of_turn(sent, answers):
    gists, details = list(map(gist, answers)), f"{sent.text!r} got {answers}, not {sent.expects}"
    if not answers:
        yield "not lost", details
    elif len(gists) > len(sent.expects):
        yield "answered once", details
    elif gists != sent.expects[: len(gists)]:
        yield "answered rightly", details
    elif gists != sent.expects:
        yield "all that is due later is said", details
    elif sent.heard is not None:
        at_once = [] if sent.to_a_person else answers[: len(sent.heard) or 1]
        if sent.heard != at_once:
            yield "ends with the stored text", f"{sent.text!r}: its own stream showed {sent.heard}"
