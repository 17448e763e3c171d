name: Shop
system_prompt: Help.
public: true
flows: [order]
tools: [charge, look_up]
