# These are the defaults. A variable like TURNKEEPER_LIMITS__MESSAGE_CHARS overrides this file.
conversations:
  idle_seconds: 1800
  auto_title: true
limits:
  message_chars: 32000
  queued_messages: 50
