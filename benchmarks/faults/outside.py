"""A provider that misbehaves. Each word of an answer names its attempt, so a mixture shows."""

import random
import re
import threading
import uuid
from collections import Counter

from tests.support.provider import Answer, Provider, Refuse, Use

_WORDS = 12
_FAULTS = ("429", "stall", "cut stream")


def whole_answer(question):
    return rf"On {re.escape(question)}:( \w+)\1{{{_WORDS - 1}}}\."


class UnreliableProvider(Provider):
    def __init__(self, seed, fault_share):
        super().__init__()
        self.faults, self._seed, self._share = Counter(), seed, fault_share
        self._attempts = Counter()

    def response_to(self, call):
        if call.purpose != "reply":
            return super().response_to(call)
        question = call.texts("user")[-1]
        self._attempts[question] += 1
        chance = random.Random(f"{self._seed} {question} {self._attempts[question]}")
        verb, _, subject = question.partition(" ")
        if verb in call.tools and call.prompt[-1][0] == "user":
            tokens = [Use(verb, subject=subject)]
        else:
            tokens = [f"On {question}:", *[f" {uuid.uuid4().hex[:6]}"] * _WORDS, "."]
        if chance.random() >= self._share:
            return Answer(tokens, pause=0.05)
        fault, part = chance.choice(_FAULTS), tokens[: chance.randint(1, _WORDS)]
        self.faults[fault] += 1
        if fault == "429":
            return Refuse(429, headers={"Retry-After": 1})
        if fault == "stall":
            return Answer([*part, threading.Event()], pause=0.05)
        return Answer(part, pause=0.05, ending="drop")
