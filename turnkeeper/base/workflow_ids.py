"""The id of a conversation's workflow, and the way back."""


def conversation_workflow_id(conversation: str) -> str:
    return f"conversation-{conversation}"


def conversation_of(workflow_id: str) -> str | None:
    id = workflow_id.removeprefix(conversation_workflow_id(""))
    return id if id != workflow_id else None


WAKE_SIGNAL = "wake"
