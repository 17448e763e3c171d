name: Analyst
description: Adds up spreadsheets, converts currencies and draws charts.
system_prompt: You analyse spending. Work figures out with Python, never in your head.
persona: finance
invocation_message: Running the numbers…
tools: [code_interpreter, finance]
show_tool_data: true
