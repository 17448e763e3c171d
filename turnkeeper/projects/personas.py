"""Personas: the voice that an agent speaks in."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from turnkeeper.base.json_values import check_json
from turnkeeper.base.records import Authored, Identifier, Name, Wording
from turnkeeper.base.references import reference_to
from turnkeeper.base.yaml_scalars import with_yaml_types
from turnkeeper.models.instances import LlmInstance

Tone = Literal["formal", "casual", "technical", "executive"]
Style = Literal["neutral", "direct", "narrative", "persuasive", "instructional"]

_TONES: dict[Tone, tuple[str, float]] = {
    "formal": ("Your tone is formal: courteous and precise, with no slang.", 0.3),
    "casual": ("Your tone is casual: warm and relaxed, as with a colleague.", 0.8),
    "technical": ("Your tone is technical: exact terms and figures, for an expert.", 0.2),
    "executive": ("Your tone is executive: the conclusion first, then cost and impact.", 0.4),
}
_STYLES: dict[Style, str] = {
    "neutral": "Your style is neutral: plain facts, evenly put.",
    "direct": "Your style is direct: answer first, with no preamble.",
    "narrative": "Your style is narrative: explain through examples and short stories.",
    "persuasive": "Your style is persuasive: show the benefit, and suggest a next step.",
    "instructional": "Your style is instructional: give numbered steps to follow.",
}
_LENGTHS = (
    "Answer in one or two sentences.",
    "Answer in one short paragraph.",
    "Answer at moderate length.",
    "Answer in detail.",
    "Answer exhaustively, with background and examples.",
)


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def _split(value: object) -> object:
    return [term for term in value.split("|") if term.strip()] if isinstance(value, str) else value


def _check_term(term: str) -> str:
    if not term.strip(" *"):
        raise ValueError("is blank. Remove it")
    return term.strip()


def _check_arguments(arguments: dict[str, JsonValue]) -> dict[str, JsonValue]:
    check_json(arguments, max_bytes=4096, max_depth=5)
    return arguments


Terms = Annotated[
    tuple[Annotated[Name, AfterValidator(_check_term)], ...],
    Field(max_length=500),
    BeforeValidator(_split, json_schema_input_type=str | list[str]),
]


class Example(Authored):
    question: Wording
    answer: Wording
    conversation: Annotated[Identifier, AfterValidator(reference_to)] | None = Field(
        None, exclude_if=lambda named: named is None
    )
    """The one that it was taken from. Erasing that conversation removes it."""


class BrandContext(Authored):
    server: Identifier
    resource: str | None = Field(None, max_length=2000)
    tool: Name | None = None
    """With neither this nor `resource`, every resource that the server lists."""
    arguments: Annotated[
        dict[str, JsonValue], BeforeValidator(with_yaml_types), AfterValidator(_check_arguments)
    ] = Field({})

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if self.resource and self.tool:
            raise ValueError("has both a resource and a tool. Keep one of them")
        return self


class Persona(Authored):
    name: Name
    description: str = Field("", max_length=2000)
    enabled: bool = True
    instruction: str = Field("", max_length=20_000)
    tone: Annotated[Tone | None, BeforeValidator(_lower)] = None
    verbosity: int | None = Field(None, ge=1, le=5)
    style: Annotated[Style | None, BeforeValidator(_lower)] = None
    mandatory_terms: Terms = ()
    forbidden_terms: Terms = ()
    """Whole words or phrases, in any case. A final * also covers longer words."""
    examples: tuple[Example, ...] = Field((), max_length=500)
    brand_context: BrandContext | None = None
    calibrate: bool = False
    """Let tone set the temperature, and verbosity the longest answer."""

    def guidance(self, examples: Sequence[Example], brand: str) -> str:
        use, avoid = (", ".join(terms) for terms in (self.mandatory_terms, self.forbidden_terms))
        rules = [
            self.instruction,
            self.tone and _TONES[self.tone][0],
            self.verbosity and _LENGTHS[self.verbosity - 1],
            self.style and _STYLES[self.style],
            use and f"Use these exact terms wherever they apply: {use}.",
            avoid and f"Never write any of these: {avoid}.",
            brand and f"\nAbout the brand:\n{brand}",
            "\nExamples of your voice:" if examples else "",
            *(f"Q: {example.question}\nA: {example.answer}" for example in examples),
        ]
        return "\n".join(str(rule) for rule in rules if rule)

    def calibrated(self, llm: LlmInstance) -> LlmInstance:
        if self.calibrate and self.tone:
            llm = llm.but(temperature=_TONES[self.tone][1])
        if self.calibrate and self.verbosity:
            llm = llm.but(max_tokens=min(128 << self.verbosity, llm.window // 2))
        return llm
