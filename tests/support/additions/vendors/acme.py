"""A vendor that speaks OpenAI's protocol, and names its models its own way."""

from turnkeeper.models.vendors.openai_compat import OpenAiCompatible


class Acme(OpenAiCompatible):
    name = "acme"
    embeds = False

    def dialect(self, llm):
        return super().dialect(llm) | {"model": f"acme/{llm.model}"}
