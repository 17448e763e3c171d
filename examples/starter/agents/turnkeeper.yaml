name: Ask Turnkeeper
description: Ask how Turnkeeper works. Answers come from its manual.
system_prompt: You explain Turnkeeper, a chat platform. Answer in a few sentences.
sites: [manual]
grounded: true # it answers from those documents alone
public: true
