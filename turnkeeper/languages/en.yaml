# English. To add a language, copy this file to its two-letter code and translate it.
# Lists are separated by commas. (a|b) is either, [a] is optional, and # is any number.
# Case, accents and hyphens make no difference. Where phrases overlap, the longest counts.

# What a flow says. A flow's `wording` overrides these.
phrases:
  retry: "Sorry, I need {{ expects }}."
  guess: "Did you mean {{ value }}?"
  guess_other: "Shall I put {{ value }} for {{ label }}?"
  yes_or_no: "Just to be sure, please answer yes or no."
  guess_refused: "Sorry about that."
  gave_up: "Sorry, I could not get that, so I will stop here."
  ask: "For {{ label }}, I need {{ expects }}."
  noted: "Noted."
  corrected: "Changed {{ label }} to {{ value }}."
  locked: "That has already been acted on, so I cannot change it here."
  unchanged: "Okay, your earlier answers stand."
  cannot_go_back: "This is the first question."
  required: "I need this one to go on."
  cancelled: "Okay, I have stopped."
  wait: "Take your time."
  greet: "Hello!"
  why: "I need it to go on with “{{ flow_name }}”."
  repeat: "Of course."
  outdated: "Your message crossed with this question, so I have not taken it as the answer."
  person: "I have asked a person to join us here. To go on without waiting, say “continue”."
  person_pending: "Nobody has joined yet. To go on without waiting, say “continue”."
  person_absent: "Sorry, nobody was able to join."
  person_withdrawn: "All right, I have taken back the request for a person. How can I help?"
  queue_closed: "Nobody is available right now.{% if opens %} We are back on {{ opens }}.{% endif %}"
  leave_message: "Leave your message here, and we will reply as soon as we can."
  which_flow: "Which of these do you mean?"
  returning: "Back to “{{ flow_name }}”."
  no_answer: "Sorry, I cannot answer that right now."
  failed: "Sorry, something went wrong on our side. Please try again in a moment."
  budget_spent: "I have reached my limit for today, so I cannot answer that. Please try again later."
  stop_by_mail: "To get no more mail from us, reply STOP."
  too_long: "That is too long for me to read. Please shorten it."
  partial: "Part of what I need was not available for this answer."
  trying_again: "This is taking longer than usual. Trying again."
  by_number: "Reply with a number."
  by_numbers: "Reply with one or more numbers."
  by_lines: "Reply with a line for each:"
  choose: "Choose"
  old_button: "That button belongs to an earlier message, so I have not acted on it."
  unreadable: "Sorry, I can read only text and files."
  file_refused: "Sorry, I could not take your message with its files. They may be too large, or too many."
  unavailable: "Sorry, I am not available at the moment."
  opted_out: "You will get no more messages from us here. To get them again, send START."
  opted_in: "You will get our messages here again. To end them, send STOP."
  link_taken: "We can go on here. The web chat that made this link sees what we say, so stop if it is not yours."
  link_unconfirmed: "Whoever is in the web chat that made this link would see all that we have said here. If you made it yourself, open it or send it once more. If someone else sent it to you, ignore it."
  link_refused: "That link has been used, or has expired. Please ask for a new one."
  score_request: "How did we do? Reply with a number from 1 (poor) to 5 (excellent)."
  score_taken: "Thank you for your feedback."
  holding: "This is still in progress. I will write here as soon as there is news."
  reminder: "Are you still there?"
  undone: "I have undone “{{ label }}”{% if value %} ({{ value }}){% endif %}."
  undo_failed: "I could not undo “{{ label }}”{% if value %} ({{ value }}){% endif %}. Our staff have been told."
  invalid: "Sorry, I cannot accept that for {{ label }}."
  cannot_check: "Sorry, I could not check that just now."
  nothing_to_choose: "Sorry, there is nothing to choose from at the moment."
  yes: "Yes"
  no: "No"
  skip: "Skip"
  something_else: "Something else"

# What each type of slot takes, for {{ expects }}.
expected:
  text: "an answer to this question, in at most {max_length} characters"
  name: "a name"
  address: "an address, with its street and number"
  integer: "a whole number"
  number: "a number"
  money: "an amount of money"
  boolean: "a yes or a no"
  choice: "one of these: "
  choices: "one or more of these: "
  email: "one email address, like name@example.com"
  phone: "a phone number with its country code"
  url: "a web address, like example.com"
  date: "a date, like 14 March"
  time: "a time, like 2:30 pm"
  pattern: "it in the expected format"
  cpf: "a valid CPF"
  cnpj: "a valid CNPJ"
  cep: "a CEP of eight digits"
  file: "an attached file"
  json: "JSON of up to 16 KB"
  in_currency: " in {currency}"
  from_min: ", no less than {min}"
  up_to_max: ", up to {max}"
  from_min_to_max: ", from {min} to {max}"

# Single words that are written out before anything is read: contractions, shorthand, slips.
spellings:
  i am: i'm, im
  i will: i'll
  i would: i'd
  i have: i've, ive
  we are: we're
  we will: we'll
  we would: we'd
  we have: we've
  you are: you're, youre
  they are: they're
  it is: it's, its
  it will: it'll
  that is: that's, thats
  that will: that'll
  that would: that'd
  everything is: everything's
  there is: there's, theres
  there will: there'll
  here is: here's
  what is: what's, whats
  who is: who's
  how is: how's
  where is: where's
  when is: when's
  name is: name's
  let us: let's, lets
  let me: lemme
  give me: gimme
  going to: gonna
  want to: wanna
  got to: gotta
  do not: don't, dont
  does not: doesn't, doesnt
  did not: didn't, didnt
  is not: isn't, isnt, ain't, aint
  are not: aren't, arent
  was not: wasn't, wasnt
  have not: haven't, havent
  would not: wouldn't, wouldnt
  should not: shouldn't, shouldnt
  will not: won't, wont
  cannot: can't, cant, couldn't, couldnt
  i do not know: idk, dunno
  never mind: nvm, nevermind
  no problem: np
  of course: ofc
  you: u
  your: ur
  are: r
  please: pls, plz, plse, pleas
  thanks: thx, ty, tks, thanx, tnx, tysm, cheers
  ok: okay, okey, oki, okie, kk, mkay
  yes: yeah, yea, yep, yup, yeh, yah, ya, ye, yas, yess, yse, yeap, aye, yessir
  no: nope, nah, naw, noo, nop
  people: ppl, peeps, pax, poeple, peple
  tomorrow: tomorrow's, tmr, tmrw, tmw, tmrow, tomoz, tomo, 2moro, 2morrow
  today: today's, 2day
  tonight: tonite, 2nite
  next: nxt
  week: wk
  weeks: wks
  before: b4
  probably: prob, probs, prolly
  about: abt, approx
  oclock: o'clock
  because: cos, cuz, coz

# Whole messages that end or resume all messages on a channel. Each is a plain phrase.
# Unless it is in capitals, `stop_or_cancel` is left to a flow that is asking, and `stop_or_answer`
# (such as Spanish "baja") counts only after a message that nobody asked for.
consent:
  stop: >-
    unsubscribe, unsubscribe me, stop all, stopall, opt out, optout, stop messaging me,
    stop texting me, stop emailing me, stop sending me messages, no more messages
  stop_or_cancel: stop
  start: start, unstop, subscribe, resubscribe, opt in
  courtesy: please, pls, thanks, thank you, now

# What a visitor does in place of answering. A flow's `commands` overrides these.
acts:
  cancel: >-
    cancel, stop, quit, exit, abort, never mind, forget [about] it, start over later, leave it,
    leave me alone, i (give up|am done with this), [i am] (not|no longer) interested [anymore],
    i do not want to (continue|go on|do this) [anymore], call it off, [good] bye, goodbye,
    end (this|the) (chat|conversation), cancel (the|this) (whole thing|form|process)
  skip: >-
    skip, pass, pass on, next, next question, move on, leave (it|this|that) (blank|empty|out),
    (rather|prefer) not [to] [(say|answer|share|tell|give)], prefer to skip, no comment,
    (do not want to|will not|am not going to) (say|answer|share|tell|give),
    none of your business, (that|it|this) is (private|personal|confidential)
  decline: >-
    none, nothing, nothing [else] to add, n/a, na, not applicable, no need, not needed,
    (do not|does not) have (one|any|it|that|a|an), have not got (one|any|it|a|an), have (no|none),
    there (is|are) (none|not one|not any), not (for now|this time)
  back: >-
    back, go back, [go back to the] (previous|last) (question|step), previous, undo, step back
  wait: >-
    wait, hold on, hang on, hold up, hold that thought, stand by, bear with me, brb, be right back,
    (a|one|#|a few|a couple of) (moment|moments|sec|secs|second|seconds|min|mins|minute|minutes|mo),
    moment, sec, give me (a while|some time|time|until), need (a while|some time|more time|time),
    let (me|us) (think|look|confirm|ask|find|verify|consult|talk|discuss|grab|count|decide),
    let me (see|check|get), let me explain, ugh,
    (i|we) will (see|think|ask|check with|look|find out|decide|confirm|know|call|email|(tell|text) you),
    (need|have|got|want) to (think|ask|check with|check first|confirm|consult|discuss|find out),
    (need|have|got) to (check|look it up|talk to my|speak to my|talk with my|speak with my|decide),
    (get|come) back to you, let you know, tell you (later|tomorrow), still (thinking|looking|deciding),
    i am (thinking|checking|looking it up), thinking, checking now, sleep on it, not yet, hmm, hm, um
  greet: >-
    hi, hello, hey, hiya, howdy, yo, (hi|hello|hey) (there|again), greetings,
    good (morning|afternoon|evening|day), how are you [doing] [today], are you [still] there
  why: >-
    why, why (is that|so), what for, how come, what is (it|this|that) for,
    why (do|would|are|did) you (ask|asking|need|want|care), why (should|must|would|do) i,
    why is (it|this|that) (needed|necessary|required|important|relevant), why does (it|that) matter,
    what do you (need|want) (it|this|that) for, what will you do with, is (it|this|that) [really] (necessary|required)
  repeat: >-
    repeat, repeat (the question|that|yourself), say (that|it) again, say again, come again, again,
    pardon [me], what, huh, eh what, sorry what, one more time, ask (me|that|it) again, where were we,
    what (was|is) (that|the question) [again], what did you (say|ask), what were you asking,
    did not (catch|get|understand) (that|it|the question), do not understand [the question], rephrase,
    what do you mean, i am back
  person: >-
    (talk|speak|chat) (to|with) [(a|an|the|your)] [(real|live|actual)] (person|human|agent|someone|somebody|operator|representative|manager|supervisor|staff|support|employee),
    (get|give|connect|transfer|put) me [through] [(to|with)] [(a|an|your)] [(real|live)] (person|human|agent|someone|somebody|operator|representative|manager|supervisor|support),
    (want|need) a person, (can|could|may) i have a [(real|live)] human
  resume: continue, go on, carry on, keep going, resume, [i am] ready

# Sentences that the embedding model compares a reply with, when no phrase above fits it.
# Those under `answer` are no act at all, and keep replies like them from being taken for one.
examples:
  wait: >-
    give me a moment to look that up, i need to check with my boss, i have to ask my partner first,
    hold on while i find it, let me think about it, i will get back to you on that,
    one second someone is at the door, i have not decided yet, i am looking for it now,
    let me run it by my colleagues, i need to look at my calendar, just fetching my card
  person: >-
    i want to talk to a real person, is there a human i can speak with, can someone call me instead,
    put me through to your staff, i do not want to talk to a bot, get me your manager,
    is anyone from your team available to chat, i would prefer a human to help me
  cancel: >-
    i do not want to do this anymore, i am no longer interested, let us stop here,
    forget the whole thing, i changed my mind and want to stop, i want to quit this form
  skip: >-
    i would rather not share that, i am not comfortable giving that out, can we leave this one out,
    i prefer to keep that private, i am not telling you that, let us move to the next question
  why: >-
    why do you need to know that, what do you need this information for, what is the reason for asking,
    how will my data be used, why are you asking me this, do i really have to give you that
  repeat: >-
    can you repeat the question, sorry i missed that, what did you just ask me,
    i do not understand the question, could you say that another way
  greet: hello there, good morning to you, hey how is it going, nice to meet you
  answer: >-
    i waited a long time and nobody answered, i want to cancel my subscription, my order never arrived,
    i would like a quiet table, the app stops working when i log in, i talked to your staff yesterday,
    i need help with my bill, i am the manager, we are looking for a new supplier, my card was declined,
    that is too expensive, i do not know, i do not like it, how much does it cost, i am busy that day,
    i want to share files with my team, i work with my partner, i forgot my password, thank you

words:
  # A word that is left over beside a value makes it a guess, unless it is in one of the next lists.
  # So leave out of them any word that could turn an answer round, as "work" does in "I work on Friday".
  courtesy: >-
    please, thanks, thank you, thanks (a lot|so much), thank you (very|so) much, many thanks,
    kindly, oh, ah, uh, um, hmm, hm, er, erm, well, so, then, sir, madam, mate, man, dear, sorry,
    i am sorry, lol, haha, hi, hello, hey, hi there, good (morning|afternoon|evening), btw,
    if possible, if you can, if that is ok, if you please, you know what, :), :d, ;), xx,
    if at all possible, if (available|you (could|would)), if (you|they) (have|got) (it|one|any),
    if that works, if you do not mind, thanks for asking, i appreciate it, good question, umm, uhh,
    ahh, if that is (fine|alright|not a problem|possible), if (it is|they are) [still] available,
    i forgot to say, please and thank you, if (it|that) is (possible|available|ok|fine),
    if (i|we) (can|could|may), that is (all|it) for (today|now), (got|have|need) to go [now],
    bye for now
  harmless: >-
    i, we, you, me, us, it, that, this, there, here, one, ones, something, am, is, are, be, being,
    will, would, shall, should, must, can, could, do, does, have, has, got, of, on, as, up, by,
    in total, total, altogether, in all, all together, just, only, about, around, approximately,
    roughly, exactly, precisely, sharp, really, definitely, very much, a lot, also, now, for sure,
    of course, ish, like, kind, type, i think, i guess, i believe, i reckon, i suppose,
    i would say, say, in mind, including (me|myself), good, great, fine, ok, perfect, ideal,
    ideally, best, nice, lovely, better, right, all right, enough, preferably, preferred,
    preference, favourite, favorite, convenient, suitable, sounds, looks, seems, suits, suit,
    works, (would|will|should|could|that) work, suffice, that is all, day, date, time, number,
    amount, option, choice, plan, name, address, email, e mail, mail, phone, mobile, cell, website,
    site, url, link, code, id, contact, reach, write, call, text,
    (work|personal|business) (email|address|phone|number), order, account, size, expected, needed,
    required, going to be, make, set, put, please make, interested, decided, consists of, usually,
    always, military time, local time, 1:1, know, watch, attend, event, events, category, version,
    tier, package, partial to, anything, anywhere, anytime, any time, sometime, somewhere,
    someplace, nearby, related, totally, simply, especially, specifically, particularly, mainly,
    mostly, absolutely, certainly, honestly, personally, basically, overall, pretty, very, most,
    as well, for now, for the moment, at all, all i (need|want), fun, awesome, wonderful,
    fantastic, excellent, amazing, cool, super, alright, acceptable, sufficient, adequate,
    comfortable, appropriate, desired, happy, glad, sound, look, seem, feel, fits, suited,
    do the (job|trick), cover it, sort, style, genre, variety, class, able, actual, main, whole,
    specific, particular, sized, category of, named, called, located, based, town, city, area,
    downtown, local, online, wanted
  # Harmless beside a date, a time or a number, but not beside a choice: "We are leaving Team".
  scheduling: >-
    they, them, him, her, from, until, till, available, free, table, seating, room, booking,
    reservation, appointment, meeting, trip, stay, party, group, coming, attending, joining,
    dining, travelling, traveling, staying, come, go, going, leave, leaving, depart, departing,
    (was|were) born, born, birthday, (it|that) was, happened, meet, visit, see, travel, fly, owe,
    eat, dine, keep, have it, met, be there, arrange, set up, breakfast, lunch, dinner, show,
    flight, is when,
    (head|heading|headed|fly|flying|go|going|eat|eating|leave|leaving|set|setting) out [of], head,
    heading, headed, (stop|swing|drop|come) by, (kick|kicks|go|goes|set) off, ring,
    (send|move|transfer) (it|that) over, over to, along,
    (have|has) to (be there|be|fit|leave|arrive), fit, accommodate, happening, happen, happens,
    held, scheduled, planned, take place, takes place, lasts, expect, gets, give, ride, journey,
    vacation, visiting, seeing, watching, eating, flying, moving, collect, retrieve, open, opening,
    availability, slot, calendar, alarm, showing, showtime, movie, film, restaurant, reach,
    get there, location, destination, money, cash, funds, sum, worth, til, falls, fall, be done,
    screening, session, payment, starts, departs, leaves, goes, comes, arrives, land, landing,
    move in, moving in, checkup, visitation, rental, conference, he, she, info, information,
    details, help, everything, thing, things, home, check, list, look up, look into, see if,
    see what, know about, show me, (i|we) have to (be there|arrive), station, airport, playing,
    name it, call it, take off, riding, sitting, sleeping, living, taking, using, so far
  # Of those, these may say when the visitor is away, unless the question is about such things too.
  travel: >-
    travel, travelling, traveling, trip, leave, leaving, depart, departing, departure, fly, flight,
    bus, train, ticket, tickets, hotel, stay,
    (head|heading|headed|fly|flying|go|going|eat|eating|leave|leaving|set|setting) out [of], head,
    heading, headed, flying, land, landing, vacation, journey, conference, moving, visiting,
    watching, eating, seeing, movie, film
  # The two ends of a stay. Asked about one, a reply about the other is a guess.
  # What the visitor has to do on a day may be why that day does not suit.
  duty: (need|needs|have|has|got) to, must, gotta
  outset: >-
    start, starting, begin, arrive, arriving, arrival, check [(me|us)] in, checking in, pick up,
    pick it up, picking up, pickup, collect, check in date, from (what|which|when),
    (need|have|got|want) to check in
  finish: >-
    end, ending, return, returning, (come|coming|go|going|be|get) back, check [(me|us)] out,
    checking out, checkout, drop off, drop it off,
    (fly|flying|head|heading|bring it|give it|bring) back, until when, till (when|what),
    until what, (need|have|got|want) to check out
  # What visitors have need not be what they choose.
  owning: >-
    (i|we) [(currently|now)] (have|use|got|are using|am using|are on|am on|pay for), currently,
    at the moment, (they|he|she) (have|has|use|uses)
  # Asking for something. What follows one, as in "I need the car on Friday", is taken as harmless.
  request: >-
    want, wants, (i|we) [really] (like|love|enjoy), look in, searching for, need, needs, needing,
    would like, would love, love, wish, prefer, choose, pick, select, take, go (with|for),
    going (with|for), opt for, book, booked, reserve, schedule, get, give me, find, search,
    look for, looking for, looking to, look at, am looking, planning, plan to, hoping, try, buy,
    purchase, send, sending, transfer, pay, request, add, use, using, rent, let us, sign me up,
    put me down, how about, what about, (can|could|may) (i|we), (can|could|would|will) you,
    interested in, want to fly, like to fly, (will|would) have,
    would like to (see|know|go to|have|do), go to, require, reserving, booking for, grab,
    ask [(him|her|them)] for, give (him|her|them), pull up, put (it|us) down, put down,
    mark [(it|me|us)] [down], pencil (me|us|it) in, (squeeze|fit) (me|us) in, wake me [up],
    remind me, (shoot|aim) for, catch, locate, check for, push it, play, listen to, hear, browse,
    view, tour, hire, lease, deposit, wire, create, provide, suggest, recommend,
    (stick|start) with, stick to, settle on, (am|are|was|were) thinking (of|about), feel like,
    hoping (for|to), [(big|huge)] fan of, in the mood for, keen on, fancy, enjoy, adore, care for,
    leaning towards, intend to, plan on, planning on, trying to, seeking, desire, preferring,
    would rather (have|go|do), get (me|us), hoping to find, (am|are|was|were) thinking, drive,
    driving, i am after, get by with, make (a|an|the|my), set (a|an|the), looking at, searching,
    finding, checking for, hope to, expect to, expecting, ought to,
    (must|should|has to|needs to) (have|allow|be), to see (a|an), cast, stream, put (it|that) on
  # After a value, these show that it is chosen, as a request does before one.
  approval: >-
    please, works, will (do|work), would work, suits (me|us),
    (is|are|sounds|seems|looks|would be|will be) (good|fine|great|ok|perfect|nice|best|ideal|enough)
  # A reason for an answer follows `because`, and comes before `therefore`.
  because: because, since
  therefore: so, therefore, hence, that is why
  # In a later clause, these may be about the value.
  pointing_back: it, that, this, then, which, those, these, they, them, one
  determiner: a, an, the, some
  possessive: my, our, his, her, their, your
  preposition: >-
    in, at, to, from, with, near, through, via, into, around, towards, inside
  for: for
  and: and, &, plus, +
  # These ask for a person, unless the clause says something about them, as "An agent called me" does.
  staff: >-
    [(a|an)] [(real|live|actual)] (human|agent|operator|representative|rep|human being|human agent),
    [(a|an)] (real|live|actual) person, customer (service|support|care)
  # What may follow them in a request.
  after_staff: >-
    [right] (now|away), here, asap, immediately, urgently, quick, quickly, instead, needed, wanted,
    required, help [me], would (help|be (great|good|nice|better|best|helpful|easier)),
    [and] not a (bot|robot|machine)
  # What may stand around an act without changing it.
  around_acts: >-
    i, we, you, me, us, it, this, that, one, to, a, an, the, just, now, for now, right now, here, all,
    can, could, may, would, will, want, like, need, let us, give me, actually, no, ok, yes, wait,
    everything, question, step, really, first, quick, quickly, about it, on that, information, info, know

  # These deny a value in the same clause.
  negation: >-
    not, never, neither, nor, no, none, cannot, without, instead of, rather than, other than,
    apart from, (anything|everything|any day|any time|anytime) but, too, avoid, hate, dislike, busy,
    impossible, unavailable, unable, bad, worst, wrong, off the table, forget, rule out, no longer
  condition: >-
    if, unless, provided, providing, assuming, as long as, so long as, only when, once, depending,
    depends, in case, on condition, subject to, whether, otherwise, pending
  contrast: sadly, unfortunately, but, however, though, although, whereas, yet
  # Next to a value, these make it a limit and not the answer.
  # Before a day or a time, these make it a deadline or an end.
  until: by, until, till, til, through, thru
  bound: >-
    (more|less|fewer|later|earlier|greater|bigger|smaller|cheaper) than, over, under, above, below,
    at (least|most), up to, max, maximum, min, minimum, between, before, after, within, <, >,
    or (more|less|fewer|later|earlier|so), at the (latest|earliest|very least|very most), tops
  # Other words that matter, even when the question itself has them.
  doubt: >-
    or, maybe, perhaps, probably, possibly, might, may, either, almost, nearly, other, another,
    else, different, alternative, opposite, each, per, every, times, twice, double, triple, extra,
    already, used to, had, first, still, kidding, joking, jk,
    (i|we) have (a|an|plans|something|to), out, off, i am (at|in|with), we are (at|in|with),
    see you, yeah right, yes right, sure you (do|will|are), got it, i get it, i see,
    (is|seems) a lot, as if, rest, weekend, eve,
    [it] (was|were) (scheduled|planned|supposed|booked), doubled, (needs|wants) the same, at last,
    (room|flight|gate) #
  unsure: >-
    not [(so|too|quite|really)] (sure|certain), unsure, do not know, no idea, no clue, maybe, perhaps,
    it depends, undecided, cannot (say|decide|tell), do not (care|mind|remember), either way, whatever

  change: >-
    actually, instead, i mean, i meant, i said, meant to say, change, changed, changed my mind,
    switch, update, move, alter, shift, correct (it|that|the|my), correction, scratch that,
    on second (thought|thoughts), oops, whoops, my (bad|mistake), wait, rather, sorry, i am sorry,
    fix, wrong
  # A change that is about the last answer, even when the next question takes the same type.
  replace: make (it|that), i meant, meant to say, change (it|that), (it|that) should (be|have been)
  # Beside these, a day or a time that follows "actually" corrects the one given before.
  around_changes: be, make, book, prefer, better, go (with|for), try, come, think, say, (how|what) about
  open_question: >-
    what, how, why, who, which, where, when, whose, (can|could) you [please] (tell|explain|give me (the|an estimate|an estimated)),
    tell me, i wonder, i (want|would like) to know (what|how|why|which|if|whether|more|about)
  # These ask even with no question mark, which the "which" of "Team, which we outgrew" does not.
  only_asks: >-
    (what|where|how|how (long|far|much|many)) (is|are|do|does|will|would|can), how (much|many),
    (can|could) you [please] (tell|give me the), tell me
  closed_question: is, are, do, does, did, has, have, should, will, was, any, anything, would
  pronoun: i, we, you, it, that, this, there, they

  yes: >-
    yes, y, sure, sure thing, for sure, correct, true, confirm, confirmed, i [can] confirm,
    perfect, exactly, absolutely, definitely, certainly, of course, indeed, agreed, i agree,
    approved, i approve, i accept, affirmative, granted, excellent, awesome, wonderful, fantastic,
    brilliant, gladly, deal, bingo, +1, go (ahead|for it), proceed, do (it|that|so), please do,
    let us (do (it|that|this)|go), you bet, why not, you got it, you have got it, spot on,
    you are (right|correct), i (do|am|will|did|have), we (do|are), uh huh, mhm, no problem,
    no worries, not a problem, no objection, no changes, with pleasure,
    i would (love|like) (to|that|it), i am (in|sure), count me in, by all means,
    all (good|correct|right|set),
    [(that|it|this|everything|that all|it all|all that|all of that|these|those|the details)] (is|are|sounds|looks|seems|sound|look) [(all|just|quite|about|very|really|absolutely|exactly)] (right|correct|good|great|fine|ok|perfect|accurate|excellent|wonderful|true|alright|nice|lovely),
    (that|it|this) (would|will) be (good|great|fine|ok|perfect|nice|lovely|wonderful),
    [(that|it|this)] (works|suits me), (that|it|this) (would|will|should) (work|do), that is it,
    that is [exactly] what i (want|wanted|need|said|asked for|meant|would like), that is the one,
    sounds like a plan, (everything|all|that) is in order, it is, it does,
    that is (it|all) [exactly], you (have it|got that|are exactly) right, (that|it) is spot on,
    nailed it, confirming, i would be (happy|glad) to, [that] suits me (fine|well),
    (the|those|these|all) [the] details (are|look|sound) (right|correct|good|fine|great), right on,
    you did, you do, that is the plan, (fine|good|ok) (by|with|for) me, that is exactly it,
    go ahead with (it|that), that (would|will) help [a lot], (that|it) is all (right|correct|good),
    quite right, just right, (you|that) (got|have) (it|that|everything) (right|correct),
    (that|it) (works|suits me) (well|fine|great|perfectly), precisely,
    that is what i am (after|looking for), positive, so it is, (great|good|very good) (.|!),
    permission granted
  # `yes_or_if` lists a yes that, written so, is "if" before another word. English has none.
  # A yes when it stands alone, and only a nod before a question.
  okay: ok, k, alright, all right, right, fine, good, great, cool, nice, very (good|well), okey dokey
  # To an offer, these are as often a polite no.
  content: >-
    (i am|we are) [(all|quite)] (good|fine|ok|set|alright|all right), all (good|set|fine),
    (fine|good|ok) as (it is|is), (that|it) is (ok|alright|all right), no worries, ok so,
    (that|it) is fine thanks
  # What may come with a yes without weakening it.
  # Beside these, "okay" only shows that the visitor has heard.
  musing: oh, ohh, ah, ahh, aha, uh, um, umm, uhh, hmm, hm, er, erm, well, so, lol, haha, sorry, i see
  after_yes: >-
    i, we, you, it, is, that, this, the, my, a, and, to, for (me|us), with (me|us|that|it), by me,
    can, want, would like, book, get, send, make, buy, take, reserve, now, right (away|now), all,
    very much, perfectly, well, just, really, totally, booking, reservation, order, one, have, got,
    go on, continue, to (me|us), so, much, exactly, indeed, with, will, would, be, do, like, need,
    looks, sounds, as is, this time, love, that one
  no: >-
    no, n, not really, no way, negative, wrong, incorrect, false, uh uh, never, not at all,
    not quite,
    (absolutely|definitely|certainly|of course|better|rather|i would rather|i think|afraid) not,
    hell no, i do not [(think so|agree|want (to|it|that))], i (am|will|did|have) not,
    [please] do not [do (it|that)],
    [(that|it|this) is] not [(quite|exactly)] (right|correct|it|good|ok|true|what i (want|wanted|said|meant|asked for)),
    (that|it|this) is (wrong|incorrect), [(that|it|this)] (does|will) not work [for (me|us)],
    not (now|today|for me|this time|interested), i am (good|fine|ok) without (it|that), no need,
    i (decline|refuse|disagree), not a chance, maybe (later|next time|another time),
    not (right now|at the moment|at this time|exactly), none
  # To a question with these, "sure" means no.
  minding: (do|would) you mind
  # In a question, these show that it asks whether some details are right.
  confirmation: >-
    confirm, confirming, correct, correctly, right, ok ?, yes ?, verify, review,
    check the (details|following), to be (sure|clear), make sure

  one: a, an, one, a single
  zero: none, nobody, no one, nil, (do not|does not) have any, not any
  minus: minus, negative
  ordinal_ending: st, nd, rd, th
  percent: percent, per cent, pct
  cents: cent, cents, pence, p
  more: more, extra, additional, add, another, (increase|raise) [(it|that)] by
  fewer: fewer, less, remove, subtract, take (off|away), (decrease|reduce|lower) [(it|that)] by
  how_many: how many, number of
  how_much: how much, amount, budget, price, cost
  # Things that there is one of for each person, so that "2 people" answers "How many tickets?".
  per_person: seat, seats, ticket, tickets, place, places, spot, spots, licence, licences, license, licenses, covers, top
  people: >-
    people, person, persons, of us, guest, guests, individuals, diners, attendees, passenger,
    passengers, travellers, travelers, user, users, employees, members, staff, participants, heads,
    folks, guys, riders, visitors, customers, occupants, tourists, of them, traveler, traveller,
    rider, individual, member
  age_group: >-
    adult, adults, child, children, kid, kids, baby, babies, infant, infants, toddler, toddlers, teen,
    teens, teenager, teenagers, senior, seniors, men, women, woman, ladies, boy, boys, girl, girls, students
  # One person each.
  relative: >-
    wife, husband, partner, spouse, girlfriend, boyfriend, fiance, fiancee, friend, buddy, colleague,
    coworker, boss, client, mother, mom, mum, father, dad, son, daughter, brother, sister, sibling, cousin,
    aunt, uncle, niece, nephew, grandma, grandpa, grandmother, grandfather, roommate, guest, child, kid,
    baby, adult, toddler, infant, other person, other
  # People who come besides the visitor.
  companions: >-
    friends, buddies, pals, mates, colleagues, coworkers, co workers, clients, others, other people,
    more people, sons, daughters, brothers, sisters, siblings, cousins, relatives, family members,
    grandchildren, grandkids, nieces, nephews, family
  pair: couple, couples, parents, pair
  # After "my", or before "of 6", these are the visitor's own people and not the choice of that name.
  group: team, family, group, party, company, business, enterprise, organisation, organization, class
  self: i, me, myself
  alone: (just|only) (me|myself), me only, alone, by myself, on my own, solo, myself, (no one|nobody) else, a single
  with: with, along with, together with, bringing, joining me

  option: option, number, choice, "#"
  all: all, both, everything, all of (them|those|these|the above), both of them, all (three|#)
  both: both
  except: except, except for, but not, apart from, (everything|all) but

  # Between the parts of a date, or of an amount.
  link: of, the, on, in
  # Before a bare number, these make it a day of the month.
  day_number: day
  # A word that is under both `this` and `next` means the coming weekday.
  this: this, this coming, coming, upcoming, current
  next: next, following
  last: last, previous, past
  in: in
  ago: ago
  before: before, prior to, ahead of
  after: after, following
  # Like `after`, but "for 3 days from Monday" is a stay.
  starting: from
  earlier: earlier, sooner
  later: later
  at: at, @
  clock: oclock, o clock, o " clock, hrs, h, sharp, ish
  am: am, a.m., a.m, a m
  pm: pm, p.m., p.m, p m
  past_hour: past, after
  to_hour: to, till, til, before

  # In a question or a slot's name, these show that a text slot asks for a name.
  name: name, surname, call you
  # These show that the name is the visitor's own.
  your_name: your [(full|first|last)] name, call you, who (am i|are you|is this), (what|whose|which) name
  my_name_is: >-
    [(my|the)] [(full|first|last)] name is, name :, call me, (they|people|you can|friends) call me, i go by,
    i am (called|known as), under [the name] [of], in the name of, by the name of, my surname is
  # These introduce a name only if what follows looks like one.
  i_am: i am, this is, it is
  is_my_name: is (my|the) [(full|first|last)] name, here, speaking
  name_particle: >-
    de, da, do, dos, das, del, della, di, du, la, le, van, von, der, den, ten, ter, bin, ibn, al, el, y, e,
    mr, mrs, ms, miss, dr, prof, jr, sr, st
  my_address_is: >-
    [(my|our|the)] [(home|delivery|shipping|billing|new)] address is, address :, (i|we) live (at|on|in),
    (i am|we are|it is) (at|on), it is, (send|ship|deliver|mail|bring) [(it|them)] to, at, to, use
  street: >-
    street, st, avenue, ave, road, rd, boulevard, blvd, lane, ln, drive, dr, way, court, ct, place, pl,
    square, sq, terrace, highway, hwy, parkway, pkwy, circle, crescent, close, row, trail, alley, plaza,
    gardens, grove, mews, broadway, po box, p.o. box, route, walk, hill

tables:
  scales:
    12: dozen, dozens
    100: hundred
    1000: thousand, k, grand
    100000: lakh, lakhs, lac
    1000000: million, millions, mil, mn, mio
    10000000: crore, crores
    1000000000: billion, bn
  # Only beside a currency.
  money_scales:
    1000000: m, mm
    1000000000: b
  fractions:
    1/2: half, halves
    1/4: quarter, quarters
  # Each key lists what the words may mean. The slot's or the visitor's currency is preferred.
  # Symbols and codes, like € and EUR, need no entry.
  currencies:
    USD CAD AUD NZD SGD HKD: dollar, dollars, buck, bucks
    USD: us dollars
    EUR: euro, euros
    GBP: pound, pounds, quid, pounds sterling
    BRL: reais
    INR: rupee, rupees, rs
    JPY: yen
    CHF: francs
    MXN ARS CLP COP PHP: peso, pesos
  # Places in a list, from its end if negative. Ordinals need no entry.
  positions:
    1: former, top
    -1: last, latter, final, bottom
    -2: second [to] last, next to last, penultimate, last but one
  # Days from today.
  days:
    -2: day before yesterday
    -1: yesterday, last night
    0: today, later today, tonight, this (morning|afternoon|evening), now
    1: tomorrow
    2: day after tomorrow, overmorrow
  # From Monday, besides their full names and those of the months, which come from CLDR.
  weekdays:
    0: mon
    1: tue, tues
    2: wed, weds
    3: thu, thur, thurs
    4: fri
    5: sat
    6: sun
  # A month and day; the first weekday, from Monday as 0, on or after one; or days from Easter
  # Sunday. A country's official holidays need no entry.
  feasts:
    01-01: new year's day, new years day
    02-14: valentine's day, valentines [day]
    10-31: halloween
    11-23/4: black friday
    12-24: christmas eve, xmas eve
    12-25: christmas [day], xmas [day]
    12-26: boxing day
    12-31: new year's eve, new years eve, nye
    -7: palm sunday
    -2: good friday
    0: easter [sunday]
    1: easter monday
  units:
    seconds: sec, secs, seconds
    minutes: minute, minutes, min, mins
    hours: hour, hours, hr, hrs
    days: day, days, night, nights
    weeks: week, weeks
    fortnights: fortnight, fortnights
    months: month, months
    years: year, years, yr, yrs
  # Words of a question that stand for a unit.
  implied_units:
    years: old, age
    days: stay
  # Each is a yes only to a question that has its key.
  echoes:
    are you: i am, we are
    do you: i do, we do
    did you: i did
    have you: i have
    will you: i will
    did i: you did
    do i: you do
    is: it is
    does: it does
  # `midday` and `small_hours` may be listed too.
  periods:
    morning: "[(in the|this)] morning"
    afternoon: "[(in the|this)] afternoon"
    evening: "[(in the|this)] evening"
    night: "[(at|in the)] night, tonight"
  hours:
    0: midnight, mid night
    12: noon, midday, mid day, 12 noon

# What surrounds the message in an email. Each is a plain phrase, and any language's words count.
mail:
  # Before the colon in a subject.
  reply: re
  forward: fwd, fw
  away: automatic reply, auto reply, auto-reply, autoreply, out of office, out of office autoreply
  # "On 5 January 2027, Ana wrote:"
  on_date: on
  wrote: wrote, writes
  # The headers above what Outlook quotes.
  from: from
  subject: subject
  greeting: hi, hello, hey, hi there, hello there, good morning, good afternoon, good evening
  closing: >-
    regards, best regards, kind regards, warm regards, best, best wishes, all the best, cheers,
    thanks, thank you, many thanks, thanks again, thanks and regards, sincerely, yours sincerely
  sent_from: sent from, sent with, get outlook for
  # They show that what comes further down is meant to be read.
  further: below, inline, in red, signature, my details, my number, my address
  # A disclaimer has one of each.
  confidential: confidential, privileged
  addressee: intended recipient, addressee, in error, intended solely, intended only
  # In the warnings and footers that mail servers add.
  outside: external email, external mail, external sender
  gateway: >-
    email originated from outside, email originated outside, message originated from outside,
    often get email from, do not click links or open attachments,
    email has been scanned for viruses, message has been scanned for viruses,
    email has been checked for viruses
