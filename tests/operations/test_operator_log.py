"""The record of what operators did."""

from datetime import UTC, datetime, timedelta

from bson import ObjectId


def test_entries_from_several_processes_in_one_second_are_listed_newest_first(shared):
    chat, second = shared.chat(), datetime.now(UTC).replace(microsecond=0)
    stamp = ObjectId.from_datetime(second).binary[:4]
    # After its second, an id has a number that each process draws at random.
    for order, (process, action) in enumerate([(2, "take over"), (3, "assign"), (1, "release")]):
        shared.database.operator_log.insert_one(
            {
                "_id": ObjectId(stamp + bytes([process] * 8)),
                "conversation": chat.id,
                "at": second + timedelta(milliseconds=order),
                "by": "Ana",
                "action": action,
            }
        )

    found = shared.admin.get("/operator-log", params={"conversationId": chat.id}).json()
    assert [entry["action"] for entry in found["entries"]] == ["release", "assign", "take over"]
