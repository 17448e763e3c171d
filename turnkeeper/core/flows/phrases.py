"""What a flow says besides its nodes' own wording. A flow's `wording` overrides any of it."""

from typing import Literal

PhraseName = Literal[
    "retry",
    "guess",
    "gave_up",
    "ask",
    "noted",
    "corrected",
    "locked",
    "cannot_go_back",
    "required",
    "cancelled",
    "returning",
    "no_answer",
    "holding",
    "reminder",
    "yes",
    "no",
    "skip",
]

# What a phrase may insert besides slots.
PHRASE_VARIABLES = frozenset({"expects", "label", "value", "flow_name"})


def _in(en: str, pt: str, es: str) -> dict[str, str]:
    return {"en": en, "pt": pt, "es": es}


PHRASES: dict[PhraseName, dict[str, str]] = {
    "retry": _in(
        "Sorry, I need {{ expects }}.",
        "Desculpe, preciso de {{ expects }}.",
        "Perdón, necesito {{ expects }}.",
    ),
    "guess": _in(
        "Did you mean {{ value }}?", "Quis dizer {{ value }}?", "¿Quisiste decir {{ value }}?"
    ),
    "gave_up": _in(
        "Sorry, I could not get that, so I will stop here.",
        "Desculpe, não consegui entender, então vou parar por aqui.",
        "Perdón, no logré entenderlo, así que lo dejo aquí.",
    ),
    "ask": _in(
        "For {{ label }}, I need {{ expects }}.",
        "Para {{ label }}, preciso de {{ expects }}.",
        "Para {{ label }}, necesito {{ expects }}.",
    ),
    "noted": _in("Noted.", "Anotado.", "Anotado."),
    "corrected": _in(
        "Changed {{ label }} to {{ value }}.",
        "Alterei {{ label }} para {{ value }}.",
        "Cambié {{ label }} a {{ value }}.",
    ),
    "locked": _in(
        "That has already been acted on, so I cannot change it here.",
        "Isso já foi processado, então não consigo alterar por aqui.",
        "Eso ya se procesó, así que no puedo cambiarlo aquí.",
    ),
    "cannot_go_back": _in(
        "This is the first question.",
        "Esta é a primeira pergunta.",
        "Esta es la primera pregunta.",
    ),
    "required": _in(
        "I need this one to go on.",
        "Preciso desta resposta para continuar.",
        "Necesito esta respuesta para continuar.",
    ),
    "cancelled": _in(
        "Okay, I have stopped.", "Certo, parei por aqui.", "De acuerdo, lo dejo aquí."
    ),
    "returning": _in(
        "Back to “{{ flow_name }}”.",
        "Voltando a “{{ flow_name }}”.",
        "Volvamos a “{{ flow_name }}”.",
    ),
    "no_answer": _in(
        "Sorry, I cannot answer that right now.",
        "Desculpe, não consigo responder a isso agora.",
        "Perdón, no puedo responder a eso ahora.",
    ),
    "holding": _in(
        "This is still in progress. I will write here as soon as there is news.",
        "Isto ainda está em andamento. Escrevo aqui assim que houver novidades.",
        "Esto sigue en curso. Escribiré aquí en cuanto haya novedades.",
    ),
    "reminder": _in("Are you still there?", "Ainda está aí?", "¿Sigues ahí?"),
    "yes": _in("Yes", "Sim", "Sí"),
    "no": _in("No", "Não", "No"),
    "skip": _in("Skip", "Pular", "Omitir"),
}

EXPECTED: dict[str, dict[str, str]] = {
    "text": _in(
        "an answer to this question, in at most {max_length} characters",
        "uma resposta a esta pergunta, com até {max_length} caracteres",
        "una respuesta a esta pregunta, de hasta {max_length} caracteres",
    ),
    "integer": _in("a whole number", "um número inteiro", "un número entero"),
    "number": _in("a number", "um número", "un número"),
    "boolean": _in("a yes or a no", "um sim ou um não", "un sí o un no"),
    "choice": _in("one of these: ", "uma destas opções: ", "una de estas opciones: "),
    "choices": _in(
        "one or more of these: ", "uma ou mais destas opções: ", "una o más de estas opciones: "
    ),
    "email": _in(
        "one email address, like name@example.com",
        "um e-mail, como nome@example.com",
        "un correo electrónico, como nombre@example.com",
    ),
    "phone": _in(
        "a phone number with its country code",
        "um telefone com o código do país",
        "un teléfono con el código del país",
    ),
    "url": _in(
        "a web address, like example.com",
        "um endereço web, como example.com",
        "una dirección web, como example.com",
    ),
    "date": _in(
        "a date, like 14 March", "uma data, como 14 de março", "una fecha, como 14 de marzo"
    ),
    "time": _in("a time, like 2:30 pm", "um horário, como 14h30", "una hora, como 14:30"),
    "pattern": _in(
        "it in the expected format",
        "um valor no formato esperado",
        "un valor con el formato esperado",
    ),
    "cpf": _in("a valid CPF", "um CPF válido", "un CPF válido"),
    "cnpj": _in("a valid CNPJ", "um CNPJ válido", "un CNPJ válido"),
    "cep": _in("a CEP of eight digits", "um CEP de oito dígitos", "un CEP de ocho dígitos"),
    "file": _in("an attached file", "um arquivo anexado", "un archivo adjunto"),
    "json": _in("JSON of up to 16 KB", "JSON de até 16 KB", "JSON de hasta 16 KB"),
}

# By whether there is a minimum and a maximum.
RANGES: dict[tuple[bool, bool], dict[str, str]] = {
    (False, False): {"en": ""},
    (True, False): _in(", no less than {min}", ", a partir de {min}", ", a partir de {min}"),
    (False, True): _in(", up to {max}", ", até {max}", ", hasta {max}"),
    (True, True): _in(", from {min} to {max}", ", de {min} a {max}", ", de {min} a {max}"),
}
