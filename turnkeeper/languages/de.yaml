# German. en.yaml explains each part.

phrases:
  retry: "Entschuldigung, ich brauche {{ expects }}."
  guess: "Meinten Sie {{ value }}?"
  guess_other: "Soll ich {{ value }} für {{ label }} eintragen?"
  yes_or_no: "Nur zur Sicherheit: Bitte antworten Sie mit Ja oder Nein."
  guess_refused: "Entschuldigen Sie das Missverständnis."
  gave_up: "Das habe ich leider nicht verstanden, deshalb höre ich hier auf."
  ask: "Für {{ label }} brauche ich {{ expects }}."
  noted: "Notiert."
  corrected: "Ich habe {{ label }} auf {{ value }} geändert."
  locked: "Das wurde bereits bearbeitet, deshalb kann ich es hier nicht mehr ändern."
  unchanged: "In Ordnung, Ihre bisherigen Antworten bleiben bestehen."
  cannot_go_back: "Das ist die erste Frage."
  required: "Diese Angabe brauche ich, um fortzufahren."
  cancelled: "In Ordnung, ich habe abgebrochen."
  wait: "Lassen Sie sich Zeit."
  greet: "Hallo!"
  why: "Ich brauche die Angabe, um mit „{{ flow_name }}“ fortzufahren."
  repeat: "Natürlich."
  outdated: "Ihre Nachricht hat sich mit dieser Frage überschnitten, deshalb habe ich sie nicht als Antwort gewertet."
  person: "Ich habe jemanden gebeten, dazuzukommen. Wenn Sie nicht warten möchten, schreiben Sie „weiter“."
  person_pending: "Bisher ist niemand dazugekommen. Wenn Sie nicht warten möchten, schreiben Sie „weiter“."
  person_absent: "Leider konnte niemand dazukommen."
  person_withdrawn: "In Ordnung, ich habe die Anfrage zurückgenommen. Wie kann ich helfen?"
  queue_closed: "Im Moment ist niemand erreichbar.{% if opens %} Wir sind ab {{ opens }} wieder da.{% endif %}"
  leave_message: "Hinterlassen Sie hier Ihre Nachricht, wir antworten so bald wie möglich."
  which_flow: "Was davon meinen Sie?"
  returning: "Zurück zu „{{ flow_name }}“."
  no_answer: "Das kann ich im Moment leider nicht beantworten."
  failed: "Entschuldigung, bei uns ist etwas schiefgegangen. Bitte versuchen Sie es gleich noch einmal."
  budget_spent: "Ich habe mein Limit für heute erreicht und kann das nicht beantworten. Bitte versuchen Sie es später noch einmal."
  stop_by_mail: "Wenn Sie keine E-Mails mehr von uns möchten, antworten Sie mit STOP."
  too_long: "Das ist zu lang, als dass ich es lesen könnte. Bitte kürzen Sie es."
  partial: "Ein Teil dessen, was ich brauche, war für diese Antwort nicht verfügbar."
  trying_again: "Das dauert länger als sonst. Ich versuche es noch einmal."
  by_number: "Antworten Sie mit einer Nummer."
  by_numbers: "Antworten Sie mit einer oder mehreren Nummern."
  by_lines: "Antworten Sie mit je einer Zeile:"
  choose: "Auswählen"
  old_button: "Diese Schaltfläche gehört zu einer früheren Nachricht, deshalb habe ich sie nicht berücksichtigt."
  unreadable: "Entschuldigung, ich kann nur Text und Dateien lesen."
  file_refused: "Entschuldigung, ich konnte Ihre Nachricht mit den Dateien nicht annehmen. Vielleicht sind sie zu groß, oder es sind zu viele."
  unavailable: "Entschuldigung, ich bin im Moment nicht erreichbar."
  opted_out: "Sie erhalten hier keine Nachrichten mehr von uns. Um sie wieder zu erhalten, senden Sie START."
  opted_in: "Sie erhalten unsere Nachrichten hier wieder. Um sie zu beenden, senden Sie STOP."
  link_taken: "Wir können hier weitermachen. Der Web-Chat, der diesen Link erstellt hat, liest mit. Hören Sie auf, wenn es nicht Ihrer ist."
  link_unconfirmed: "Wer in dem Web-Chat ist, der diesen Link erstellt hat, würde alles sehen, was wir hier geschrieben haben. Wenn Sie ihn selbst erstellt haben, öffnen oder senden Sie ihn noch einmal. Wenn ihn jemand anderes geschickt hat, ignorieren Sie ihn."
  link_refused: "Dieser Link wurde schon verwendet oder ist abgelaufen. Bitte fordern Sie einen neuen an."
  score_request: "Wie zufrieden sind Sie? Antworten Sie mit einer Zahl von 1 (schlecht) bis 5 (sehr gut)."
  score_taken: "Vielen Dank für Ihre Bewertung."
  holding: "Das ist noch in Bearbeitung. Ich schreibe hier, sobald es Neues gibt."
  reminder: "Sind Sie noch da?"
  undone: "Ich habe „{{ label }}“{% if value %} ({{ value }}){% endif %} rückgängig gemacht."
  undo_failed: "Ich konnte „{{ label }}“{% if value %} ({{ value }}){% endif %} nicht rückgängig machen. Unser Team ist informiert."
  invalid: "Das kann ich für {{ label }} leider nicht annehmen."
  cannot_check: "Das konnte ich gerade leider nicht prüfen."
  nothing_to_choose: "Im Moment steht leider nichts zur Auswahl."
  yes: "Ja"
  no: "Nein"
  skip: "Überspringen"
  something_else: "Etwas anderes"

expected:
  text: "eine Antwort auf diese Frage mit höchstens {max_length} Zeichen"
  name: "einen Namen"
  address: "eine Adresse mit Straße und Hausnummer"
  integer: "eine ganze Zahl"
  number: "eine Zahl"
  money: "einen Geldbetrag"
  boolean: "ein Ja oder ein Nein"
  choice: "eine dieser Optionen: "
  choices: "eine oder mehrere dieser Optionen: "
  email: "eine E-Mail-Adresse wie name@example.com"
  phone: "eine Telefonnummer mit Ländervorwahl"
  url: "eine Webadresse wie example.com"
  date: "ein Datum wie 14. März"
  time: "eine Uhrzeit wie 14:30"
  pattern: "einen Wert im erwarteten Format"
  cpf: "eine gültige CPF"
  cnpj: "eine gültige CNPJ"
  cep: "eine achtstellige CEP"
  file: "eine angehängte Datei"
  json: "JSON mit höchstens 16 KB"
  in_currency: " in {currency}"
  from_min: ", mindestens {min}"
  up_to_max: ", höchstens {max}"
  from_min_to_max: ", von {min} bis {max}"

spellings:
  fünf: funf, fuenf
  zwölf: zwolf, zwoelf
  fünfzehn: funfzehn, fuenfzehn
  fünfzig: funfzig, fuenfzig
  zwei personen: zweit
  drei personen: dritt
  vier personen: viert
  fünf personen: fünft
  sechs personen: sechst
  sieben personen: siebt
  eine person: einzelperson
  viertel vor: dreiviertel
  viertel stunde: viertelstunde
  für: fuer
  möchte: moechte
  hätte: haette
  würde: wuerde
  wäre: waere
  nächste: naechste
  nächsten: naechsten
  übermorgen: uebermorgen
  überspringen: ueberspringen
  zurück: zurueck
  früh: frueh
  märz: maerz
  januar: jänner
  samstag: sonnabend
  habe: hab
  geht es: geht's, gehts
  gibt es: gibt's, gibts
  wäre es: wär's, wärs
  nicht: net, nich
  nichts: nix
  vielleicht: vllt, vlt
  eventuell: evtl
  circa: ca, zirka
  personen: pers, pax
  ok: okay, okey, oki, oke
  ja: jo, jap, jep, jup, joa, jaa, jawohl
  nein: nee, nö, noe, nope
  danke: thx, dankeschön, merci
  montag morgens: montagmorgen, montagvormittag, montagfrüh
  dienstag morgens: dienstagmorgen, dienstagvormittag, dienstagfrüh
  mittwoch morgens: mittwochmorgen, mittwochvormittag, mittwochfrüh
  donnerstag morgens: donnerstagmorgen, donnerstagvormittag, donnerstagfrüh
  freitag morgens: freitagmorgen, freitagvormittag, freitagfrüh
  samstag morgens: samstagmorgen, samstagvormittag, samstagfrüh
  sonntag morgens: sonntagmorgen, sonntagvormittag, sonntagfrüh
  montag abends: montagabend, montagnachmittag
  dienstag abends: dienstagabend, dienstagnachmittag
  mittwoch abends: mittwochabend, mittwochnachmittag
  donnerstag abends: donnerstagabend, donnerstagnachmittag
  freitag abends: freitagabend, freitagnachmittag
  samstag abends: samstagabend, samstagnachmittag
  sonntag abends: sonntagabend, sonntagnachmittag

consent:
  stop: >-
    abbestellen, keine nachrichten mehr, keine weiteren nachrichten
  stop_or_cancel: stopp
  stop_or_answer: abmelden
  start: starten, anmelden
  courtesy: bitte, danke

acts:
  cancel: >-
    abbrechen, abbruch, brich ab, stopp, stop, beenden, ende, aufhören, hör auf, schluss,
    vergiss es, vergessen sie es, lass (es|gut sein|mich in ruhe), lassen (wir|sie) (es|das),
    hat sich erledigt, ich gebe auf, tschüss, auf wiedersehen, [ich habe] kein interesse [mehr],
    ich (will|möchte) nicht (mehr|weitermachen), (chat|gespräch) beenden
  skip: >-
    überspringen, überspringe, überspring, auslassen, nächste frage, leer lassen, keine angabe,
    kein kommentar,
    [das] (möchte|will|werde) ich [lieber] nicht (sagen|angeben|beantworten|verraten|teilen),
    [das] sage ich [lieber] nicht,
    ich (möchte|will) [das] [lieber] nicht (sagen|angeben|beantworten|antworten),
    das geht (sie|dich) nichts an, das ist (privat|persönlich|vertraulich)
  decline: >-
    keine, keiner, keins, keinen, nichts, nichts weiter, sonst nichts, n/a, entfällt,
    nicht (nötig|zutreffend), kein bedarf, (habe ich|haben wir|gibt es) (nicht|keine|keinen|keins),
    (ich habe|wir haben|habe) (keine|keinen|keins), diesmal nicht
  back: >-
    zurück, (geh|gehe|einen schritt) zurück, zurückgehen, rückgängig [machen],
    [zurück zur] (vorherige|vorherigen|vorige|letzte|letzten) frage
  wait: >-
    (warte|warten sie|wart|warten) [mal] [kurz],
    [(einen|ein|kleinen|einen kleinen)] (moment|augenblick) [(mal|noch)], momentchen,
    [eine] sekunde, (eine|#|ein paar) (minute|minuten|sekunden|min),
    [bin] gleich (zurück|wieder da),
    (lass|lassen sie) mich [(kurz|mal)]
    (überlegen|nachdenken|nachsehen|nachschauen|schauen|prüfen|fragen),
    (ich muss|muss ich|muss|wir müssen) [(erst|noch|kurz|mal)] [(noch|kurz|mal)]
    (überlegen|nachdenken|nachsehen|nachschauen|schauen|prüfen|fragen|nachfragen|klären),
    ich (überlege|schaue|prüfe|frage) [(noch|mal|kurz)] [nach], ich melde mich,
    ich sage (bescheid|später bescheid), ich brauche (noch|etwas|mehr) zeit, noch nicht, hmm, hm,
    ähm
  greet: >-
    hallo, hi, hey, moin, servus, grüezi, grüß (gott|dich), guten (morgen|tag|abend),
    wie geht es [(dir|ihnen)], (sind sie|bist du) noch da, ist da jemand
  why: >-
    warum, wieso, weshalb, wozu, wofür, warum (fragen sie|fragst du), (warum|wieso) (muss|soll) ich,
    (warum|wieso|wozu|wofür) (brauchen sie|brauchst du|braucht ihr|wollen sie|willst du|benötigen
    sie),
    ist das [wirklich] (nötig|notwendig|pflicht), muss das sein, was (machen sie|passiert) damit
  repeat: >-
    wiederholen, wiederhole, [die] frage wiederholen, nochmal, noch (mal|einmal), wie bitte, was,
    hä, [(ich habe|das habe ich|habe ich)] [(das|die frage)] nicht verstanden,
    [ich] verstehe [(ich|das|die frage)] nicht, (was|wie) war [nochmal] die frage,
    (was|wie) (meinen sie|meinst du), wo waren wir, bin wieder da
  person: >-
    mit [(einem|einer|dem)] [(echten|richtigen)]
    (menschen|mitarbeiter|mitarbeiterin|person|berater|jemandem|chef|support|vorgesetzten)
    (sprechen|reden|verbinden|chatten),
    (einen|eine) (mitarbeiter|mitarbeiterin|menschen) sprechen,
    (verbinden sie|verbinde) mich mit [(einem|einer|dem)]
    (menschen|mitarbeiter|mitarbeiterin|jemandem|support)
  resume: >-
    weiter, weitermachen, mach weiter, machen wir weiter, fortfahren, fortsetzen, [ich bin] bereit

words:
  courtesy: >-
    bitte, danke, danke (schön|sehr|dir|ihnen), (vielen|besten|herzlichen) dank, ach, ah, oh, äh,
    also, na, nun, dann, mal, entschuldigung, sorry, tut mir leid, haha, lol, hallo, hi, hey, moin,
    servus, guten (morgen|tag|abend), (wenn|falls) möglich, wenn es geht, :), :d, ;),
    das war es für heute, das ist alles für heute
  harmless: >-
    ich, wir, sie, du, dich, dir, ihnen, mir, mich, uns, es, das, dies, diese, dieser, diesen,
    dieses, da, hier, bin, ist, sind, sein, wird, werde, werden, wäre, wären, würde, würden, soll,
    sollte, sollen, kann, können, könnte, insgesamt, zusammen, gesamt, nur, bloß, etwa, ungefähr,
    circa, rund, so, genau, punkt, pünktlich, wirklich, auch, jetzt, einfach, gern, gerne, denke,
    glaube, schätze, sagen, mich eingeschlossen, (inklusive|mit) mir, gut, super, prima, perfekt,
    ideal, am (besten|liebsten), besser, bevorzugt, passt, passen, geht, ginge, klingt, reicht,
    reichen, tag, datum, uhrzeit, zeit, nummer, zahl, anzahl, betrag, option, wahl, tarif, paket,
    plan, name, namen, adresse, email, e-mail, mail, telefon, telefonnummer, handy, handynummer,
    webseite, website, link, code, kontakt, erreichen, erreichbar, lautet, bestellung, konto, größe,
    machen, mach, eintragen, notieren, interessiert, entschieden, stück, an, ein,
    ich bin [(der|die)], in der, (an|in) die
  scheduling: >-
    er, ab, vom, verfügbar, frei, tisch, zimmer, reservierung, buchung, termin, treffen, reise,
    aufenthalt, feier, gruppe, familie, kommen, komme, kommt, gehen, gehe, fahren, fahre, fliegen,
    fliege, reisen, bleiben, bleibe, geboren, geburtstag, (das|es) war, passiert, besuchen, besuche,
    sehen, essen, frühstück, mittagessen, abendessen, veranstaltung, flug, lieferung, vorbei kommen,
    vorbeikommen
  travel: >-
    reise, reisen, fahren, fahre, fliegen, fliege, flug, zug, abfahrt, ticket, tickets, hotel
  duty: muss, müssen
  outset: >-
    beginn, beginnen, beginnt, start, starten, anfangen, ankunft, ankommen, anreise, anreisen,
    hinflug, hinfahrt, check in, einchecken, abholen, abholung
  finish: >-
    ende, enden, endet, zurück, zurückkommen, zurückfliegen, rückkehr, rückreise, rückflug,
    rückfahrt, abreise, abreisen, check out, auschecken, rückgabe, zurückgeben, abgeben
  owning: habe, haben, nutze, nutzen, benutze, benutzen, aktuell, derzeit, momentan, zurzeit
  request: >-
    möchte, möchten, will, wollen, wollte, (hätte|hätten) [(ich|wir)] (gern|gerne), wünsche,
    brauche, brauchen, bräuchte, bräuchten, benötige, benötigen, bevorzuge, nehme, nehmen, nimm,
    wähle, wählen, buchen, buche, reservieren, reserviere, (geben sie|gib) mir, suche, suchen,
    plane, planen, kaufen, bestellen, senden, schicken, schick, überweisen, zahlen, bezahlen,
    hinzufügen, mieten, wie wäre es mit, (kann|könnte) ich, (können|könnten) (wir|sie)
  approval: bitte, passt, (ist|wäre|klingt) (gut|super|perfekt|prima)
  because: weil, denn
  therefore: also, deshalb, daher
  pointing_back: das, es, da, dann, der, die, den
  determiner: der, die, das, den, dem, des, ein, eine, einen, einem, einer
  possessive: >-
    mein, meine, meinen, meinem, meiner, unser, unsere, unseren, unserem, unserer, ihr, ihre, seine,
    dein, deine
  preposition: in, an, auf, zu, zum, zur, mit, bei, von, aus, per
  for: für
  and: und, sowie, plus, &, +
  staff: >-
    [(ein|einen|eine)] [(echter|echten|echte)]
    (mensch|menschen|mitarbeiter|mitarbeiterin|berater|agent),
    [eine] echte person, kundenservice, kundendienst
  after_staff: >-
    jetzt, sofort, hier, dringend, schnell, stattdessen, gesucht, benötigt,
    wäre (gut|besser|toll|schön|hilfreich), [und] (kein|keinen) (bot|roboter)
  around_acts: >-
    ich, wir, sie, du, mir, mich, das, es, die, diese, ein, eine, einen, nur, jetzt, erstmal, erst,
    noch, hier, alles, kann, können, kannst, könnten, möchte, will, würde, gern, gerne, brauche,
    lass uns, gib, geben, doch, eigentlich, nein, ok, ja, warte, frage, schritt, wirklich, kurz,
    denn, einfach, lieber, angabe, wissen

  negation: >-
    nicht, nie, niemals, nein, kein, keine, keinen, keinem, keiner, keinesfalls, weder, ohne, statt,
    anstatt, anstelle, außer, ausgenommen, zu (früh|spät|teuer|viel|viele|wenig|groß|klein),
    vermeiden, hasse, beschäftigt, verhindert, unmöglich, schlecht, ungünstig, ungern, falsch,
    vergiss, fällt aus, auf (keinen|gar keinen) fall,
    (noch|lieber|besser|eher|leider|doch|bitte) nicht,
    [(das|es)] (passt|geht) [(so|leider|mir)] nicht, ich (möchte|will) [das] nicht,
    [das] (möchte|will) ich nicht
  condition: >-
    wenn, falls, sofern, solange, sobald, vorausgesetzt, es sei denn, je nachdem, abhängig, ob,
    sonst, ansonsten, unter (der bedingung|vorbehalt)
  contrast: aber, jedoch, allerdings, sondern, obwohl, trotzdem
  until: bis, bis zum
  bound: >-
    (mehr|weniger|später|früher|größer|kleiner|billiger) als, über, unter, mindestens, höchstens,
    wenigstens, maximal, max, minimal, bis zu, bis #, zwischen, vor, nach, spätestens, frühestens,
    innerhalb, <, >, oder (mehr|weniger|später|früher)
  doubt: >-
    oder, oder (mehr|weniger|später|früher), entweder, vielleicht, eventuell, wahrscheinlich,
    vermutlich, möglicherweise, bis, ein paar, später, fast, knapp, andere, anderen, anderer,
    anderes, anders, alternativ, gegenteil, je, jeweils, pro, jeden, jede, jedes, doppelt, extra,
    bereits, hatte, hatten, zuerst, erst, noch, scherz, spaß, muss, müssen, weg, von wegen, als ob,
    (habe|haben) [(ich|wir)] [(ein|eine|einen)] (termin|treffen|feier|reise|flug|veranstaltung|geburtstag),
    (bin ich|ich bin|sind wir|wir sind) (in|im|bei|auf), bis (dann|morgen|später), rest,
    wochenende, ich bin (kunde|kundin|gast)
  unsure: >-
    [ich] weiß [(ich|es)] [noch] nicht, [(ich bin|bin)] [mir] nicht [(so|ganz)] sicher, unsicher,
    keine ahnung, vielleicht, jein, kommt (darauf|drauf) an, [(ist mir|mir)] egal, unentschlossen,
    mal (sehen|schauen), kann sein, naja, na ja, schon gut, geht so

  change: >-
    eigentlich, stattdessen, lieber, doch lieber, ich (meinte|meine damit|sagte), ändern, ändere,
    änderung, wechseln, verschieben, korrigieren, korrektur, anders überlegt, ups, hoppla,
    mein fehler, vertippt, warte, entschuldigung, sorry
  replace: ich meinte, (mach|machen sie|machen wir) (daraus|draus), (ändere|ändern sie) (das|es)
  around_changes: doch, besser, ist, geht
  open_question: >-
    was, wie, warum, wieso, weshalb, wozu, wofür, wer, wo, wohin, woher, wann, welche, welcher,
    welches, welchen, wieviel, (können sie|kannst du) mir (sagen|erklären), (sag|sagen sie) mir,
    ich (möchte|will) wissen
  closed_question: ist, sind, gibt, haben, hat, habt, hast, geht, kostet, muss, darf, wird
  pronoun: ich, wir, sie, du, ihr, es, das, man

  yes: >-
    ja, j, doch, klar, na klar, sicher, natürlich, selbstverständlich, genau, ganz genau, richtig,
    korrekt, stimmt, exakt, absolut, definitiv, unbedingt, auf jeden fall, perfekt, [ich] bestätige,
    bestätigt, bestätigen, einverstanden, ich (stimme zu|akzeptiere|bin dabei|bin einverstanden),
    akzeptiert, abgemacht, ausgezeichnet, wunderbar, [sehr] (gern|gerne), mit vergnügen,
    aber (ja|sicher|klar|gerne|natürlich), nur zu, los geht es, mach das, machen (sie|wir) das,
    warum nicht, kein problem, keine (einwände|änderungen), [(ist|geht)] in ordnung, geht klar,
    so ist es, mhm, [(das|es|alles)] (passt|stimmt) [(so|mir|uns)], alles (richtig|korrekt|bestens),
    [(das|es|alles)] (ist|klingt|wäre) [(sehr|so|alles|ganz)]
    (gut|richtig|korrekt|ok|perfekt|super|prima|toll),
    [das] sieht gut aus, [das] hört sich gut an, das geht
  okay: ok, gut, sehr (gut|schön), super, prima, toll, cool, alles klar, na gut
  content: >-
    passt (so|schon), ist (gut|ok) so, alles gut, schon gut
  musing: ach, ach so, aha, ah, oh, äh, hm, hmm, also, na, nun, haha, lol, verstehe
  after_yes: >-
    ich, wir, sie, es, das, die, der, den, ist, und, mein, meine, für (mich|uns), mir, bin, habe,
    haben, möchte, will, können, buchen, reservieren, senden, schicken, machen, kaufen, nehme,
    jetzt, sofort, alles, so, sehr, völlig, wirklich, buchung, reservierung, bestellung, weiter
  no: >-
    nein, n, ne, negativ, niemals, falsch, auf (keinen|gar keinen) fall, keinesfalls,
    nicht (wirklich|ganz|jetzt|nötig),
    (noch|lieber|besser|eher|leider|natürlich|sicher|bestimmt|überhaupt|gar|doch|bitte|absolut)
    nicht,
    leider nein, [(das|es)] (stimmt|passt|geht) [(so|leider|mir)] nicht,
    [(das|es) ist] nicht (richtig|korrekt|ok|in ordnung|gut), (das|es) ist falsch,
    ich (glaube|denke|möchte|will) [das] nicht, [das] (möchte|will) ich nicht,
    [ich bin] nicht einverstanden, kein (interesse|bedarf), ich lehne ab
  minding: etwas dagegen, was dagegen, stört es
  confirmation: bestätigen, bestätigung, richtig, korrekt, stimmt

  one: ein, eine, einen, einem, einer, ein einziges, eine einzige
  zero: keine, keiner, keins, keinen, niemand
  minus: minus
  ordinal_ending: te, ten, ter, tes, ste, sten
  percent: prozent
  cents: cent, rappen
  more: mehr, weitere, zusätzlich, zusätzliche, dazu, (erhöhen|erhöhe) um
  fewer: weniger, abziehen, (reduzieren|reduziere) um
  how_many: wie viele, wie vielen, wieviele, anzahl [der]
  how_much: wie viel, wieviel, betrag, budget, preis, kosten, summe
  per_person: platz, plätze, sitzplätze, ticket, tickets, karte, karten, lizenz, lizenzen
  people: >-
    person, personen, leute, leuten, von uns, gast, gäste, gästen, teilnehmer, teilnehmende,
    passagiere, reisende, nutzer, benutzer, mitarbeiter, mitarbeitende, mitglieder
  age_group: >-
    erwachsene, erwachsener, erwachsenen, kind, kinder, kindern, baby, babys, kleinkind,
    kleinkinder, jugendliche, senioren, männer, frauen, jungen, mädchen, studenten, schüler
  relative: >-
    frau, mann, ehefrau, ehemann, partner, partnerin, freund, freundin, verlobte, verlobter,
    kollege, kollegin, chef, chefin, kunde, mutter, mama, vater, papa, sohn, tochter, bruder,
    schwester, cousin, cousine, onkel, tante, neffe, nichte, oma, opa, enkel, begleitung,
    begleitperson, gast, kind, baby, erwachsener, weitere person
  companions: >-
    freunde, freunden, freundinnen, kollegen, kolleginnen, kunden, andere, weitere,
    weitere personen, söhne, töchter, brüder, schwestern, geschwister, verwandte, enkelkinder,
    familie
  pair: paare, pärchen, ehepaar, ehepaare, eltern, schwiegereltern
  group: team, familie, gruppe, firma, unternehmen, betrieb, organisation, klasse
  self: ich, mich
  alone: nur (ich|für mich), [ich] (allein|alleine), sonst niemand
  with: mit, zusammen mit

  option: option, nummer, nr, nr ., variante, "#"
  all: alle, alles, beide, beides, alle (beide|drei|#)
  both: beide, beides
  except: außer, ausgenommen, bis auf, aber nicht, ohne

  link: am, im, den, der, des, dem, von
  day_number: am, den, der, dem, zum, vom
  this: diese, diesen, dieser, diesem, dieses, kommende, kommenden, kommender, nächsten, nächster
  next: >-
    nächste, nächsten, nächster, nächstes, kommende, kommenden, kommender, kommendes, folgende,
    folgenden
  last: letzte, letzten, letzter, letztes, vergangene, vergangenen, vorige, vorigen
  in: in
  ago: vor
  before: vor
  after: nach
  starting: ab
  earlier: früher, eher, vorher
  later: später, danach
  at: um, gegen, @
  clock: uhr, h
  past_hour: nach
  to_hour: vor
  half_to_hour: halb

  name: name, namen, vorname, nachname, vornamen, nachnamen, heißen, heißt
  your_name: >-
    (ihr|ihren|dein|deinen) [(vollständiger|vollständigen)] (name|namen|vorname|nachname),
    heißen sie, heißt du, welchen namen
  my_name_is: >-
    [(mein|der)] (name|vorname|nachname) (ist|lautet), name :, ich heiße, (nennen sie|nenn) mich,
    man nennt mich, auf den namen, unter dem namen
  i_am: ich bin [(der|die)], hier (ist|spricht)
  is_my_name: ist mein name, mein name, hier, am apparat
  name_particle: von, van, zu, der, den, de, ten, ter, al, el, herr, frau, dr, prof
  my_address_is: >-
    [(meine|unsere|die)] (adresse|anschrift|lieferadresse|rechnungsadresse) (ist|lautet), adresse :,
    (ich wohne|wir wohnen) [(in der|in|im)], (liefern|schicken|senden) [sie] [es] (an|in) [die],
    in der, (an|in) die
  street: straße, str, weg, platz, allee, gasse, ring, damm, ufer, chaussee, postfach
  street_ending: >-
    straße, str, weg, platz, allee, gasse, ring, damm, ufer, chaussee, steig, pfad, markt, graben

tables:
  scales:
    12: dutzend
    1000: tausend, tsd, k
    1000000: million, millionen, mio
    1000000000: milliarde, milliarden, mrd
  fractions:
    1/2: halb, halbe, halben, halbes, einhalb
    1/4: viertel
    3/2: anderthalb, eineinhalb
    5/2: zweieinhalb
    7/2: dreieinhalb
  currencies:
    EUR: euro, euros
    CHF: franken, schweizer franken, fr
    USD CAD AUD NZD: dollar
    USD: us-dollar
    GBP: britische pfund
    JPY: yen
  positions:
    1: erstere, ersteres, obere, oberste
    -1: letzte, letzten, letzter, letztes, letztere, letzteres, untere, unterste
    -2: vorletzte, vorletzten, vorletzter, vorletztes
  days:
    -2: vorgestern
    -1: gestern, gestern morgen
    0: heute, heute (morgen|noch), jetzt
    1: morgen
    2: übermorgen
  weekdays:
    0: mo
    1: di
    2: mi
    3: do
    4: fr
    5: sa
  feasts:
    01-01: neujahr, neujahrstag
    01-06: dreikönigstag, heilige drei könige
    02-14: valentinstag
    10-31: halloween
    11-11: martinstag
    11-23/4: black friday
    11-27/6: (erster|ersten) advent
    12-04/6: (zweiter|zweiten) advent
    12-11/6: (dritter|dritten) advent
    12-18/6: (vierter|vierten) advent
    12-06: nikolaustag
    12-24: heiligabend, heiligen abend, heiliger abend
    12-25: (erster|ersten) (weihnachtstag|weihnachtsfeiertag)
    12-26: (zweiter|zweiten) (weihnachtstag|weihnachtsfeiertag)
    12-31: silvester, sylvester
    -48: rosenmontag
    -46: aschermittwoch
    -7: palmsonntag
    -3: gründonnerstag
    -2: karfreitag
    -1: karsamstag
    0: ostern, ostersonntag
    1: ostermontag
    39: "[christi] himmelfahrt"
    49: pfingsten, pfingstsonntag
    50: pfingstmontag
    60: fronleichnam
  units:
    seconds: sekunden
    minutes: minute, minuten, min
    hours: stunde, stunden, std, h
    days: tag, tage, tagen, nacht, nächte, nächten, übernachtung, übernachtungen
    weeks: woche, wochen
    months: monat, monate, monaten, monats
    years: jahr, jahre, jahren, jahres
  implied_units:
    years: alt, alter
    days: aufenthalt
  periods:
    morning: >-
      morgens, (am|heute|gestern|montag|dienstag|mittwoch|donnerstag|freitag|samstag|sonntag) morgen, [in der] früh,
      vormittags, [am] vormittag
    midday: mittags
    afternoon: nachmittags, [am] nachmittag
    evening: abends, [am] abend
    small_hours: nachts, in der nacht
  hours:
    0: mitternacht
    12: mittag

mail:
  reply: aw
  forward: wg
  away: automatische antwort, abwesenheitsnotiz
  on_date: am
  wrote: schrieb
  from: von
  subject: betreff
  greeting: >-
    hallo, guten tag, guten morgen, guten abend, hallo zusammen, sehr geehrte damen und herren
  closing: >-
    mit freundlichen grüßen, mit freundlichen grüssen, freundliche grüße, viele grüße, beste grüße,
    liebe grüße, grüße, gruß, mfg, vg, lg, danke, vielen dank
  sent_from: von meinem, gesendet von, gesendet mit, outlook für
  further: unten, s.u, im text, signatur, meine daten, meine nummer, meine adresse
  confidential: vertraulich, vertrauliche
  addressee: adressat, empfänger, irrtümlich
  outside: externe e-mail, externer absender
  gateway: >-
    e-mail stammt von außerhalb, erhalten nicht häufig e-mails von,
    erhalten nicht oft eine e-mail von, antivirus-software auf viren geprüft
