"""Visitors who book a room, and then cancel or are reminded."""

import asyncio
from collections import Counter

from benchmarks.faults.visitors import Sent, Visitor


class Guest(Visitor):
    def __init__(self, http, apis, seed, number):
        super().__init__(http, apis, seed, f"guest {number}", plan=[])
        self.room, self.cancels = str(number + 1), number % 2 == 0
        self.reminder = f"Remember room {self.room}."

    async def visit(self, longest_pause):
        await self.begin()
        for text in ("Book", self.room, "cancel" if self.cancels else "2"):
            await asyncio.sleep(self._chance.random() * longest_pause)
            self.log.sent.append(
                Sent(text.lower() + str(len(self.log.sent)), text, "", starts_flow=text == "Book")
            )
            await self._persist(self._post, self.log.sent[-1])
        while not self.is_served():
            await asyncio.sleep(1)
            await self.read_back()

    def said(self):
        return (
            [message["content"] for message in self.log.stored["messages"]]
            if self.log.stored
            else []
        )

    def is_served(self):
        is_answered = self.log.stored and self.log.stored["answeredTurn"] == len(self.log.sent)
        return is_answered and (self.cancels or self.reminder in self.said())

    def progress(self):
        return len(self.log.sent) + len(self.said())


def violations(guests, effects, repairs):
    runs = Counter((name, subject) for name, subject, _ in effects)
    in_repair = {item["conversationId"] for item in repairs}
    for guest in guests:
        booked, released = runs["book", guest.room], runs["release", guest.room]
        if not guest.is_served() and guest.cancels:
            yield "not stuck", f"room {guest.room}: {guest.said()}"
        elif guest.cancels and booked and not (released or guest.log.stored["id"] in in_repair):
            yield "undone or in Repair", f"room {guest.room}: {guest.said()}"
        if released and not (guest.cancels and booked):
            yield "nothing else is undone", f"room {guest.room}"
        if max(booked, released) > 1:
            yield "at most once", f"room {guest.room}: booked {booked}, released {released}"
        if (reminders := guest.said().count(guest.reminder)) != (0 if guest.cancels else 1):
            yield "each schedule fires once", f"room {guest.room}: {reminders} times"


def summary(guests, effects, repairs):
    cancelled = [guest for guest in guests if guest.cancels]
    released = {subject for name, subject, _ in effects if name == "release"}
    in_repair = {item["conversationId"] for item in repairs}
    undone = sum(guest.room in released for guest in cancelled)
    doubtful = sum(bool(g.log.stored) and g.log.stored["id"] in in_repair for g in cancelled)
    reminded = sum(guest.reminder in guest.said() for guest in guests)
    return (
        f"{len(guests)} bookings. Of {len(cancelled)} cancelled, {undone} were undone and "
        f"{doubtful} are in Repair. {reminded} schedules fired."
    )
