"""People's names, told from the words around them."""

from collections.abc import Iterator

from turnkeeper.languages import language
from turnkeeper.understanding.reply import Found, Reply, Target
from turnkeeper.understanding.words import frequencies

_MOST_WORDS = 8
_NEVER = ("negation", "condition", "unsure", "no", "yes", "okay", "pronoun", "courtesy")


def is_own_name(target: Target) -> bool:
    """The visitor's, as against a recipient's."""
    label = target.label
    only_name = all(label.is_a(i, "name") or label.is_sign(i) for i in label.places)
    return bool(target.question.anywhere("your_name")) or only_name


def find_names(reply: Reply, target: Target) -> list[Found]:
    found: list[Found] = []
    place = 0
    while place in reply.places:
        end = _end_of_name(reply, place)
        if end > place and (name := _name(reply, target, place, end)):
            found.append(name)
        place = max(end, place + 1)
    whole = _all_capitalised(reply) if target.asked else None
    if whole and not any(name.value == whole.value for name in found):
        return [whole]
    # Once a name is introduced, other words with capitals are only words.
    return [name for name in found if name.fitting] or found


def _all_capitalised(reply: Reply) -> Found | None:
    """A reply of a few words with capitals is one name, whatever else "Good" and "An" may mean."""
    introduction = next(iter(reply.having("my_name_is", "i_am")), None)
    greetings = (p.end for p in reply.having("act:greet", "yes") if reply.word(p.end) in ",!")
    start = introduction.end if introduction else next(greetings, 0)
    words = [i for i in reply.places[start:] if not reply.is_sign(i)]
    while words and reply.is_a(words[-1], "courtesy") and not reply.is_capitalised(words[-1]):
        words.pop()
    if not 0 < len(words) <= _MOST_WORDS // 2 or reply.text.isupper() or "?" in reply.text:
        return None
    is_shaped = all(reply.is_capitalised(i) or reply.is_a(i, "name_particle") for i in words)
    is_a_phrase = any(p.start in words and p.end - p.start > 1 for p in reply.phrases)
    known = [reply.word(place) in frequencies.personal_names() for place in words]
    # "Herr Sonntag".
    may_be_one = any(known) or any(reply.is_a(place, "name_particle") for place in words[:-1])
    if not (is_shaped and reply.is_capitalised(words[-1]) and may_be_one) or is_a_phrase:
        return None
    typed = reply.typed(words[0], words[-1] + 1)
    is_plain = not any(reply.is_a(place, *_NEVER, "possessive", "and") for place in words)
    sure = is_plain and known[0] and "," not in typed and len(words) > 1
    first = introduction.start if introduction else words[0]
    return Found(typed, first, words[-1] + 1, sure, fitting=bool(introduction))


def _end_of_name(reply: Reply, start: int) -> int:
    end = place = start
    while place in reply.places and place - start < 2 * _MOST_WORDS:
        if _is_part(reply, place, start):
            end = place + 1
        elif not (place > start and _joins(reply, place)):
            break
        place += 1
    is_initial = len(reply.word(end - 1)) == 1 and reply.word(end) == "."
    return end + (is_initial and end - start > 1)


def _is_part(reply: Reply, place: int, start: int) -> bool:
    word = reply.word(place)
    if not word[:1].isalpha() or _is_introduction(reply, place):
        return False
    # Of "O'Neil" and "Anne-marie".
    is_attached = place > start and " " not in reply.typed(place - 1, place + 1)
    if is_attached and reply.word(place - 1).isalpha():
        return True
    if (
        place > start
        and _has_case(reply)
        and reply.is_capitalised(place) != reply.is_capitalised(start)
    ):
        return False
    if not reply.kinds[place] and not reply.number(place):
        return True
    if reply.is_a(place, "name_particle") or len(word) == 1:
        is_initial = len(word) == 1 and not reply.is_a(place, "pronoun", "yes", "no", "determiner")
        return is_initial or reply.is_unknown(place + 1 + (reply.word(place + 1) == "."))
    # Will, May and Day are names too, but not in "Will do".
    is_name = word in frequencies.personal_names() and not reply.is_a(place, *_NEVER)
    in_phrase = any(p.start <= place < p.end and p.end - p.start > 1 for p in reply.phrases)
    is_alone = all(i == place or reply.is_sign(i) for i in reply.places)
    beside_name = place > start or reply.is_unknown(place + 1) or is_alone
    is_marked = _has_case(reply) and reply.is_capitalised(place) and place > 0
    return is_name and not in_phrase and (beside_name or is_marked)


def _joins(reply: Reply, place: int) -> bool:
    after_initial = len(reply.word(place - 1)) == 1 or reply.is_a(place - 1, "name_particle")
    is_particle = bool(reply.starting_at(place, "name_particle"))
    return is_particle or (reply.word(place) == "." and after_initial)


def _is_introduction(reply: Reply, place: int) -> bool:
    phrases = reply.anywhere("my_name_is", "i_am", "is_my_name")
    return any(phrase.start <= place < phrase.end for phrase in phrases)


def _has_case(reply: Reply) -> bool:
    """Whether this visitor uses capitals for names."""
    return not reply.text.isupper() and any(map(reply.is_capitalised, reply.places[1:]))


def _name(reply: Reply, target: Target, start: int, end: int) -> Found | None:
    words = [i for i in range(start, end) if not reply.is_sign(i)]
    lead = start - (reply.word(start - 1) in ":\"'“")
    stated = reply.ending_at(lead, "my_name_is") or reply.ending_at(start, "my_name_is")
    closing = reply.starting_at(end, "is_my_name")
    introduction = stated or reply.ending_at(lead, "i_am")
    is_capitalised = all(reply.is_capitalised(i) for i in (words[0], words[-1]))
    likeness = [_likeness(reply, place) for place in words]
    if len(words) > _MOST_WORDS or not (is_capitalised or stated or max(likeness) > 0):
        return None
    if len(words) > 1 and is_capitalised and not reply.text.isupper():
        sure = max(likeness) > 0 or bool(stated)
    else:
        sure = min(likeness) > 0 and (
            max(likeness) > 1
            or bool(stated)
            or _has_case(reply)
            or (is_capitalised and not reply.text.isupper())
        )
        sure |= bool(stated) and is_capitalised and not reply.text.isupper()
    # The last word of "tom good" is likelier a surname than a remark.
    is_cut = reply.word(end).isalpha() and not reply.word(end + 1).isalpha() and not closing
    sure &= not (is_cut and not reply.starting_at(end, "approval", "courtesy"))
    sure &= not reply.is_a(start - 1, "possessive")
    sure &= not (
        reply.is_capitalised(start - 1) and reply.word(start - 1) in frequencies.personal_names()
    )
    name = reply.typed(start, end)
    if introduction or closing:
        if not (target.asked or is_own_name(target)) or not (stated or max(likeness) > 0):
            return None
        first = introduction.start if introduction else start
        return Found(name, first, closing.end if closing else end, sure, fitting=True)
    if not target.asked:
        return _mentioned(reply, target, Found(name, start, end, sure), max(likeness))
    opens = all(reply.is_sign(i) or reply.is_a(i, "courtesy", "okay", "yes") for i in range(start))
    is_alone = opens and all(
        reply.is_sign(i) or reply.is_a(i, "courtesy") for i in reply.places[end:]
    )
    if is_alone or (
        is_capitalised and (max(likeness) > 1 or (len(words) > 1 and max(likeness) > 0))
    ):
        return Found(name, start, end, sure)
    return Found(name, start, end, sure) if min(likeness) > 1 else None


def _mentioned(reply: Reply, target: Target, name: Found, likeness: int) -> Found | None:
    """As in "send 50 to Maria", before anyone has asked for a name."""
    follows = reply.is_a(name.start - 1, "preposition", "for", "request")
    is_cued = (
        name.start > 0 and reply.stems[reply.back_over(name.start, "harmless") - 1] in target.cues
    )
    if not (follows or is_cued) or likeness < 2 or reply.is_a(name.start - 1, "in", "at"):
        return None
    if is_own_name(target) and not (is_cued or reply.is_a(name.start - 1, "for", "change")):
        return name._replace(sure=False) if reply.having("change") else None
    return name._replace(sure=name.sure and (is_cued or not is_own_name(target)))


def _likeness(reply: Reply, place: int) -> int:
    """2 for a known name, 1 for what is no ordinary word, and 0 for what is."""
    word = reply.word(place)
    if word in frequencies.personal_names():
        return 2
    if len(word) == 1 or reply.is_a(place, "name_particle"):
        return 1
    codes = {reply.situation.language, *language.codes()}
    # Such as "asdfgh".
    is_noise = word.isascii() and not any(_vowels(word))
    return int(not is_noise and not any(frequencies.is_ordinary(word, code) for code in codes))


def _vowels(word: str) -> Iterator[bool]:
    """Whether every five letters in a row have one."""
    yield all(set(word[i : i + 5]) & set("aeiouy") for i in range(max(len(word) - 4, 1)))
