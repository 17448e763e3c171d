# An agent is who visitors talk to. Its id is the name of this file.
name: Sales
description: Ask me anything, or book a demo.
system_prompt: >-
  You are a friendly assistant for a software company. Answer briefly. If you do not know
  something, say so. Visitors who want a demo can press the "Book a demo" button.
public: true # visitors need no key
flows: [demo]

# With no model named, a provider key in the environment is used, or else a local model.
# To choose one, create llms/main.yaml:
#
#   vendor: openai_compat # or openai, anthropic, gemini, ollama
#   url: http://127.0.0.1:8080/v1
#   model: some-model
#   api_key_env: MAIN_API_KEY
