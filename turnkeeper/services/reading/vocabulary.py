"""The small words of English, Portuguese and Spanish, in lower case and without accents."""

import re

from turnkeeper.core.flows.definition import Command


def _either(alternatives: str) -> str:
    return "(?:" + "|".join(part.strip() for part in alternatives.split(",")) + r")\b"


FILLER = frozenset(
    """a about actually all also am an and approximately are around as at be by can could do fine
    for from get go good great guess have hello here hi i i'd i'll i'm i've if im in instead is it
    it's its just let let's lets like look looking make maybe me mean meant my need no of oh ok
    okay on only oops or our please possible prefer rather roughly say set should so sorry sure take
    thank thanks that that's the there think this to us use wait want we we'd we'll we're well will
    with works would yes you change switch name call number address one
    acho agora alias ao aos as com da das de desculpa desculpe dizer do dos e eh em era esta eu
    favor
    gostaria mas melhor meu minha mudar muda na nao nas nos o obrigada obrigado ola os para pode por
    pra precisamos preciso prefiro queremos quero quis sao ser sim so somos sou troca trocar um uma
    umas uns verdade vou nome chamo
    al cambia cambiar con decir del el en es gracias gustaria hola la las lo los mejor mi
    necesitamos
    necesito perdon prefiero que quiero quise realidad si solo son soy un una unas unos y yo nombre
    llamo""".split()  # noqa: SIM905 - far easier to read than a list
)

COMMANDS: dict[Command, re.Pattern[str]] = {
    "cancel": re.compile(
        r"cancel|stop|quit|exit|abort|never ?mind|forget( about)? it|start over later|"
        r"cancelar?|cancele|parar?|pare|sair|esquece|desistir|desisto|deixa (pra|para) la|"
        r"salir|olvidalo|detener|dejalo"
    ),
    "skip": re.compile(
        r"skip|pass|(i'd |i would )?(rather|prefer) not( to)?( say| answer)?|"
        r"pular?|pule|saltar?|omitir|prefiro nao (dizer|informar|responder)|"
        r"prefiero no (decirlo|decir|responder)"
    ),
    "back": re.compile(
        r"(go )?back|(go back to the )?(previous|last)( question| step)|previous|undo|"
        r"voltar?|volte|(pergunta |pregunta )?anterior|atras|volver( atras)?|regresar"
    ),
}
# What may stand around a command without changing it.
COMMAND_WRAPPING = re.compile(
    r"^(?:(?:please|just|ok|okay|no|actually|wait|can (?:we|i|you)|let's|i want to|i'd like to|"
    r"por favor|quero|quiero|pode|puedes) )+|(?: (?:please|thanks|this|that|it|one|question|step|"
    r"everything|for now|por favor|isso|isto|essa|esta|esto|eso|pergunta|pregunta|tudo|todo))+$"
)

CORRECTION = re.compile(
    r"\b"
    + _either(
        "actually, instead, i meant?, change, changed my mind, switch, make (?:it|that)(?! for), "
        "correction, scratch that, on 2nd thought, should be, oops, sorry, wait, rather, "
        "na verdade, alias, quis dizer, mud[ae]r?, troc[ae]r?, corrig\\w+, desculp[ae], melhor, "
        "en realidad, quise decir, cambi[ae]r?, mejor, perdon, que sean?"
    )
)
REPLACEMENT = re.compile(
    r"\b"
    + _either(
        "make (?:it|that)(?! for), i meant, change, quis dizer, mud[ae], quise decir, que sean?"
    )
)

YES = re.compile(
    r"\b"
    + _either(
        "yes+, yeah?, yep, yup, y(?=\\W*$), sure, ok(?:ay)?, correct, (?<!to the )right(?! now), "
        "alright, true, confirm(?:ed)?, perfect(?:ly)?, great, good, fine, exactly, absolutely, "
        "definitely, certainly, of course, indeed, agreed?, approved?, granted, accurate, works?, "
        "go ahead, proceed, do it, please do, suits?, excellent, awesome, wonderful, affirmative, "
        "you got it, that's it, that is it, (?:that's|that is) what i, that(?: will|'ll) do, "
        "spot on, i do(?=\\W*$), i am(?=\\W*$), "
        "sim, s(?=\\W*$), claro, certo, correto, isso, pode ser, confirmo, perfeito, otimo, "
        "beleza, "
        "com certeza, exato, si, vale, correcto, de acuerdo, perfecto, por supuesto, dale, exacto"
    )
)
NO = re.compile(
    r"\b"
    + _either(
        "no+, nope, nah, n(?=\\W*$), not, never, negative, wrong, incorrect, false, uh.uh, "
        "\\w+n't, dont, nao, nunca, errado, incorreto, incorrecto, negativo, tampoco, para nada"
    )
)
YES_IN_DISGUISE = re.compile(
    r"\b"
    + _either(
        "no problem, no changes?, like that, "
        "no worries, why not, not a problem, sem problemas?, como no"
    )
)
UNSURE = re.compile(
    r"\b"
    + _either(
        "not sure, unsure, don'?t know, do not know, dunno, no idea, maybe, perhaps, depends, "
        "not certain, nao sei, talvez, depende, no se, no lo se, tal vez, quizas?, "
        "no estoy segur\\w"
    )
)
CONTRAST = re.compile(r"\b" + _either("but, however, except, mas, porem, pero"))
# A question that asks the visitor to check details.
CONFIRMATION = re.compile(r"\b" + _either("confirm\\w*, correct\\w*, right, certo, correto"))
# Answered to one of those, this restates what is wanted, which is a way of saying no.
RESTATEMENT = re.compile(
    r"\b" + _either("\\d+, prefer, (?:i|we)(?:'d| would)? (?:only |just )?(?:want|need|like|be)")
)

OPEN_QUESTION = re.compile(
    r"^\W*(?:(?:and|but|so|ok|wait|sorry|also|first|btw|e|mas|y|pero)\W+)*"
    + _either(
        "(?:what|how)(?:'s)?(?! about| if), why, who, which, where, when(?! is when), "
        "qual, quais, quanto, quantos, quantas, o que, por que, onde, quando, quem, como, "
        "cual, cuales, cuanto, cuantos, cuantas, que(?! tal| sean?), donde, cuando, quien"
    )
)
CLOSED_QUESTION = re.compile(
    r"^\W*" + _either("is, are, do, does, did, has, have, should, voces, tem, existe, tienen, hay")
)
ALTERNATIVE = re.compile(r"\b(?:or|ou|o|between|entre)\b|\d ?(?:-|to) ?\d")
