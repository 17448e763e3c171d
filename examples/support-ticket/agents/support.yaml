name: Support
description: Report a problem or ask for a refund.
system_prompt: You are a calm support assistant. Answer briefly, and never promise a refund yourself.
public: true
flows: [ticket]
