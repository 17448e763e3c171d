name: Shop
system_prompt: Help.
public: true
flows: [order, later, book]
tools: [charge, look_up, crash]
