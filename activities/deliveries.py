"""Sending subscriptions their events."""

from activities.registering import implements
from turnkeeper.subscriptions.activity_types import SEND_NEXT_EVENT, Lane, Pause
from turnkeeper.subscriptions.courier import Courier


class Deliveries:
    def __init__(self, courier: Courier) -> None:
        self._courier = courier

    @implements(SEND_NEXT_EVENT)
    async def send_next(self, lane: Lane) -> Pause:
        return await self._courier.send_next(lane)
