"""Model providers, through LangChain."""
