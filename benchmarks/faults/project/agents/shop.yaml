name: Shop
system_prompt: Help.
public: true
flows: [order, later]
tools: [charge, look_up, crash]
