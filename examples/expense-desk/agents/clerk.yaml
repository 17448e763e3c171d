name: Clerk
description: Takes expense claims, explains the policy and arranges cash advances.
system_prompt: You handle expenses. Look the policy up rather than guess.
persona: finance
invocation_message: Checking the policy…
tools: [daily_allowance, pay_advance, datetime]
flows: [claim]
