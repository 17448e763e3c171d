name: Expense desk
description: File a claim, or get help with the numbers.
mode: coordinator
agents: [clerk, analyst]
public: true
