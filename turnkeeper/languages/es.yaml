# Spanish. en.yaml explains each part.

phrases:
  retry: "Perdón, necesito {{ expects }}."
  guess: "¿Quisiste decir {{ value }}?"
  guess_other: "¿Anoto {{ value }} para {{ label }}?"
  yes_or_no: "Solo para asegurarme, responde sí o no."
  guess_refused: "Perdón por la confusión."
  gave_up: "Perdón, no logré entenderlo, así que lo dejo aquí."
  ask: "Para {{ label }}, necesito {{ expects }}."
  noted: "Anotado."
  corrected: "Cambié {{ label }} a {{ value }}."
  locked: "Eso ya se procesó, así que no puedo cambiarlo aquí."
  unchanged: "De acuerdo, tus respuestas anteriores se mantienen."
  cannot_go_back: "Esta es la primera pregunta."
  required: "Necesito esta respuesta para continuar."
  cancelled: "De acuerdo, lo dejo aquí."
  wait: "Tómate tu tiempo."
  greet: "¡Hola!"
  why: "Lo necesito para continuar con “{{ flow_name }}”."
  repeat: "Claro."
  outdated: "Tu mensaje se cruzó con esta pregunta, así que no lo tomé como respuesta."
  person: "Pedí que una persona se una a la conversación. Para seguir sin esperar, escribe “continuar”."
  person_pending: "Todavía no se ha unido nadie. Para seguir sin esperar, escribe “continuar”."
  person_absent: "Perdón, nadie pudo unirse."
  person_withdrawn: "De acuerdo, retiré la solicitud. ¿En qué puedo ayudarte?"
  queue_closed: "No hay nadie disponible en este momento.{% if opens %} Volvemos el {{ opens }}.{% endif %}"
  leave_message: "Deja aquí tu mensaje y te responderemos lo antes posible."
  which_flow: "¿A cuál de estas opciones te refieres?"
  returning: "Volvamos a “{{ flow_name }}”."
  no_answer: "Perdón, no puedo responder a eso ahora."
  failed: "Perdón, algo ha fallado por nuestra parte. Inténtalo de nuevo en un momento."
  budget_spent: "He llegado a mi límite de hoy y no puedo responder a eso. Inténtalo de nuevo más tarde."
  stop_by_mail: "Para no recibir más correos nuestros, responde STOP."
  too_long: "Es demasiado largo para que lo lea. Por favor, acórtalo."
  partial: "Parte de lo que necesito no estaba disponible para esta respuesta."
  trying_again: "Está tardando más de lo normal. Lo intento de nuevo."
  by_number: "Responde con un número."
  by_numbers: "Responde con uno o más números."
  by_lines: "Responde con una línea para cada dato:"
  choose: "Elegir"
  old_button: "Ese botón es de un mensaje anterior, así que no lo he tenido en cuenta."
  unreadable: "Lo siento, solo puedo leer texto y archivos."
  file_refused: "Lo siento, no he podido recibir tu mensaje con sus archivos. Puede que sean demasiado grandes, o demasiados."
  unavailable: "Lo siento, ahora mismo no estoy disponible."
  opted_out: "No recibirás más mensajes nuestros aquí. Para volver a recibirlos, envía START."
  opted_in: "Volverás a recibir nuestros mensajes aquí. Para dejar de recibirlos, envía STOP."
  link_taken: "Podemos seguir por aquí. El chat web que creó este enlace ve lo que decimos, así que no sigas si no es tuyo."
  link_unconfirmed: "Quien esté en el chat web que creó este enlace vería todo lo que hemos dicho aquí. Si lo creaste tú, ábrelo o envíalo otra vez. Si te lo envió otra persona, ignóralo."
  link_refused: "Ese enlace ya se ha usado o ha caducado. Pide uno nuevo, por favor."
  score_request: "¿Qué tal lo hemos hecho? Responde con un número del 1 (mal) al 5 (excelente)."
  score_taken: "Gracias por tu valoración."
  holding: "Esto sigue en curso. Escribiré aquí en cuanto haya novedades."
  reminder: "¿Sigues ahí?"
  undone: "He deshecho «{{ label }}»{% if value %} ({{ value }}){% endif %}."
  undo_failed: "No he podido deshacer «{{ label }}»{% if value %} ({{ value }}){% endif %}. Hemos avisado a nuestro equipo."
  invalid: "Lo siento, no puedo aceptar eso para {{ label }}."
  cannot_check: "Lo siento, no he podido comprobarlo ahora."
  nothing_to_choose: "Lo siento, en este momento no hay nada que elegir."
  yes: "Sí"
  no: "No"
  skip: "Omitir"
  something_else: "Otra cosa"

expected:
  text: "una respuesta a esta pregunta, de hasta {max_length} caracteres"
  name: "un nombre"
  address: "una dirección, con calle y número"
  integer: "un número entero"
  number: "un número"
  money: "una cantidad de dinero"
  boolean: "un sí o un no"
  choice: "una de estas opciones: "
  choices: "una o más de estas opciones: "
  email: "un correo electrónico, como nombre@example.com"
  phone: "un teléfono con el código del país"
  url: "una dirección web, como example.com"
  date: "una fecha, como 14 de marzo"
  time: "una hora, como 14:30"
  pattern: "un valor con el formato esperado"
  cpf: "un CPF válido"
  cnpj: "un CNPJ válido"
  cep: "un CEP de ocho dígitos"
  file: "un archivo adjunto"
  json: "JSON de hasta 16 KB"
  in_currency: " en {currency}"
  from_min: ", a partir de {min}"
  up_to_max: ", hasta {max}"
  from_min_to_max: ", de {min} a {max}"

spellings:
  veintiuno: veintiún
  veintidós: veintidos
  veintitrés: veintitres
  veintiséis: veintiseis
  séptimo: septimo
  décimo: decimo
  tercero: tercer
  septiembre: setiembre
  aproximadamente: unos, unas
  que: q
  por que: xq, pq
  para: pa
  también: tb, tmb
  mañana: mñn
  por favor: porfa, porfis, porfavor, xfa, xfavor, pls, plis
  gracias: grax, grs, grcs
  ok: okay, okey, oki, okis
  sí: sip, sii
  no: nop, nope, nel, noo
  usted: ud
  ustedes: uds
  próximo: prox
  personas: pax, pers

consent:
  stop: >-
    no más mensajes, no quiero más mensajes, no quiero recibir más mensajes, desuscribirme
  stop_or_cancel: parar
  stop_or_answer: baja, alto
  start: alta, empezar, iniciar
  courtesy: por favor, gracias

acts:
  cancel: >-
    cancelar, cancela, cancele, cancélalo, parar, pare, para (ya|esto), detener, detente, salir,
    terminar, basta ya, ya basta, olvídalo, olvídelo, déjalo, déjelo, déjalo (así|estar),
    déjame en paz, me rindo, adiós, chao, chau, ya no quiero, [ya] no quiero (seguir|continuar),
    [ya] no me interesa, [ya] no estoy (interesado|interesada),
    (terminar|cerrar) (el chat|la conversación)
  skip: >-
    omitir, omite, saltar, salta, sáltala, saltear, paso, pasar, siguiente, siguiente pregunta,
    (déjalo|dejar|dejarlo) en blanco,
    prefiero no [(decirlo|decir|responder|contestar|darlo|compartirlo)],
    no [(te|se)] [lo] (quiero|voy a) (decir|decirlo|responder|contestar|dar|darlo|compartirlo),
    sin comentarios, no es asunto (tuyo|suyo), [eso] es (privado|personal|confidencial)
  decline: >-
    ninguno, ninguna, nada, nada más, nada que (añadir|agregar), n/a, no aplica, no hace falta,
    no es necesario, no (tengo|tenemos|hay) [(ninguno|ninguna|uno|una)],
    (por ahora|de momento|esta vez) no
  back: >-
    atrás, volver, vuelve, (volver|vuelve|ir) atrás, regresar, regresa, retroceder, anterior,
    deshacer, [(volver|vuelve|regresar) (a la|al)] (pregunta|paso) anterior
  wait: >-
    (espera|espere|espérame|espérate|espéreme|esperar|aguarda|aguanta) [un
    (poco|poquito|rato|ratito)],
    [(espera|espere|espérame|dame|deme)] (un|#)
    (momento|momentito|minuto|minutos|minutito|min|segundo|segundos|segundito|seg|instante),
    momento, momentito, (ahora|ya|enseguida) (vuelvo|te digo|regreso),
    (dame|deme|necesito) (tiempo|más tiempo|un rato),
    (déjame|déjeme|deja que lo)
    (ver|pensar|pensarlo|mirar|mirarlo|revisar|comprobar|consultar|consultarlo|preguntar|confirmar|buscar|checar|piense|mire),
    [lo] (voy a|vamos a|tengo que|necesito|debo)
    (pensar|pensarlo|mirar|mirarlo|revisar|comprobar|consultar|consultarlo|preguntar|preguntarle|checar|decidir|confirmar
    con|hablar con mi),
    [me] lo (pienso|pensaré|consulto), [lo] estoy (pensando|mirando|buscando|revisando),
    (luego|después) te (digo|aviso|confirmo), te (aviso|digo luego|confirmo luego),
    (todavía|aún) no, a ver, mmm, hmm
  greet: >-
    hola, holi, buenas, buen día, buenos días, buenas (tardes|noches), saludos,
    hola (buenas|qué tal|de nuevo), qué tal, cómo (estás|está|va), (sigues|estás|hay alguien) ahí
  why: >-
    por qué, porque, para qué, por qué (motivo|razón), para qué (es|sirve),
    (por qué|porque|para qué) [(lo|la|me lo)]
    (necesitas|necesitan|necesita|quieres|quieren|preguntas|pides|piden) [saber] [saberlo],
    por qué (tengo que|debo), es [realmente] (necesario|obligatorio), qué (van|vas) a hacer con
  repeat: >-
    repite, repita, repetir, repítelo, repetirlo, (repite|repita|repetir|repites) la pregunta,
    otra vez, de nuevo, cómo, qué, mande, cómo (dices|dice),
    no [(te|lo)] (entiendo|entendí|he entendido) [la pregunta], cuál (era|fue|es) la pregunta,
    qué (dijiste|has dicho|preguntaste|quieres decir), ya volví, dónde (estábamos|íbamos)
  person: >-
    (quiero|necesito) una persona,
    (hablar|chatear|pásame|páseme|ponme|comunícame|comunicarme) con [(un|una|el|la)]
    (persona|humano|agente|alguien|operador|asesor|representante|gerente|encargado|supervisor|soporte|ser
    humano) [(real|de verdad|humano)]
  resume: >-
    continuar, continúa, continuemos, seguir, sigue, sigamos, seguimos, reanudar,
    [estoy] (listo|lista)

words:
  courtesy: >-
    por favor, [(muchas|mil|muchísimas)] gracias, muy amable, ah, oh, eh, pues, bueno, entonces,
    mira, oye, señor, señora, perdón, perdona, disculpa, disculpe, lo siento, jaja, jajaja, jeje,
    hola, buenas, buen día, buenos días, buenas (tardes|noches),
    si (es posible|puede ser|se puede), a ser posible, de ser posible, :), :d, ;),
    eso es todo por hoy
  harmless: >-
    yo, nosotros, nosotras, tú, usted, ustedes, me, nos, te, le, lo, eso, esto, ese, esa, este,
    esta, aquí, que, es, son, soy, somos, estoy, estamos, están, ser, sea, será, serán, seremos,
    sería, serían, seríamos, va, van, voy, vamos, puede, pueden, puedes, podría, puedo, podemos,
    en total, total, solo, solamente, únicamente, nada más, nomás, como, alrededor de, cerca de,
    aproximadamente, más o menos, exactamente, en punto, justo, mismo, misma, realmente, también,
    ahora, creo, creo que, supongo, diría, digamos, (contándome|incluyéndome) [a mí], conmigo, bien,
    genial, perfecto, ideal, mejor, de preferencia, preferiblemente, preferido, favorito,
    suficiente, (me|nos) (viene|va|queda|vendría|iría) (bien|mejor|genial|perfecto),
    (me|nos) (sirve|conviene|gusta|interesa), estaría, parece, día, fecha, hora, número, cantidad,
    importe, monto, opción, plan, nombre, dirección, correo, correo electrónico, email, e-mail,
    mail, teléfono, móvil, celular, whatsapp, web, sitio, página, enlace, código, contacto,
    (correo|teléfono) (personal|del trabajo), llámame, escríbeme, pedido, cuenta, talla, tamaño,
    hacer, pon, ponga, ponme, ponle, anota, apunta, interesado, interesada, decir, un, una, yo soy
  scheduling: >-
    ellos, ellas, ella, desde, a partir (de|del), disponible, libre, mesa, habitación, reserva,
    reservación, cita, turno, reunión, viaje, estancia, fiesta, grupo, familia, venir, vengo, viene,
    venimos, vienen, vendré, vendremos, vendrán, ir, iré, iremos, irán, salir, salgo, sale, salimos,
    viajar, viajo, viajamos, quedamos, quedarnos, nací, nació, nacido, nacida, nacimiento,
    cumpleaños, fue, ocurrió, ocurrirá, tendré, tendremos, celebrar, visitar, ver, comer, cenar,
    almorzar, desayuno, almuerzo, comida, cena, evento, vuelo, entrega
  travel: >-
    viaje, viajar, viajo, viajamos, salir, salgo, salimos, salida, vuelo, tren, autobús, billete,
    billetes, hotel
  duty: (tengo|tenemos) que, debo, debemos, necesito
  outset: >-
    inicio, empezar, empiezo, empieza, empezamos, empezando, comenzar, comienza, llegar, llego,
    llegas, llega, llegan, llegarás, llegamos, llegaré, llegaremos, llegando, llegada, entrada,
    entrar, entro, entramos, ida, check in, recoger, recojo, recogida
  finish: >-
    fin, terminar, termina, terminamos, vuelta, volver, vuelvo, vuelves, vuelve, vuelven, volverás,
    volvemos, volveré, volveremos, volviendo, regreso, regresar, regresas, regresa, regresan,
    regresamos, regresaré, salida, check out, checkout, devolver, devuelvo, devolución
  owning: >-
    tengo, tenemos, uso, usamos, (estoy|estamos) usando, pagamos, actualmente, ahora mismo,
    hoy en día
  request: >-
    quiero, queremos, quisiera, quisiéramos, quería, queríamos, querría, gustaría,
    (me|nos) (gustaría|encantaría), deseo, necesito, necesitamos, necesitaría, necesitaríamos,
    prefiero, preferimos, preferiría, elijo, elegimos, escojo, (me quedo|nos quedamos) con,
    reservar, reserve, resérvame, reservo, agendar, agenda, programar, dame, deme, busco, buscamos,
    buscando, pienso, pensamos, comprar, contratar, enviar, envía, envíame, mandar, manda,
    transferir, pagar, pedir, añadir, agregar, usar, usa, alquilar, rentar, llevar, qué tal,
    que (sea|sean), podría ser, puede ser (el|a|para|la|mañana|hoy)
  approval: por favor, (está|estaría|me va|me viene) (bien|perfecto|genial)
  because: porque, ya que
  therefore: así que, entonces, por eso
  pointing_back: eso, ese, esa, lo, la, entonces, él, ella
  determiner: el, la, los, las, un, una
  possessive: mi, mis, nuestro, nuestra, nuestros, nuestras, su, sus, tu, tus
  preposition: en, a, al, de, del, con, para, por, hacia, vía
  for: para, por, durante
  and: y, e, &, +
  # Not "no", which also makes "no quiero cancelar".
  staff: >-
    [(un|una)] (agente|humano|operador|operadora|asesor|asesora|representante|ser humano|agente
    humano),
    [una] persona (real|de verdad), (atención|servicio) al cliente
  after_staff: >-
    ya, ahora [mismo], aquí, urgente, rápido, de inmediato, mejor, sería (mejor|genial|ideal),
    [y] no un (bot|robot)
  around_acts: >-
    yo, me, te, lo, eso, esto, esta, este, ese, esa, un, una, el, la, a, solo, ahora, por ahora, ya,
    aquí, todo, puedo, puedes, puede, podemos, podrías, quiero, quisiera, gustaría, necesito, vamos,
    dame, en realidad, ok, vale, sí, espera, pregunta, paso, primero, dato, información, saber,
    mejor

  negation: >-
    no, nunca, jamás, ni, tampoco, ningún, ninguno, ninguna, nada de, sin, en (vez|lugar) (de|del),
    excepto, menos, salvo, demasiado, muy (tarde|temprano|pronto|caro), evitar, odio, ocupado,
    ocupada, imposible, mal, fatal, no [lo] (quiero|puedo),
    no me (interesa|sirve|va bien|viene bien|parece bien), (mejor|prefiero|ahora|todavía|aún) no,
    olvida, descarta, ya no
  # Without its accent "sí" is "si", so the word after it has to show the condition.
  condition: >-
    (solo|solamente|únicamente|pero|salvo|excepto|incluso|y|por) si,
    si
    (no|es|son|está|están|hay|fuera|fuese|hubiera|se|me|te|le|nos|les|lo|la|los|las|el|un|una|mi|su|tu|eso|ya|aún|todavía|todo|acaso|usted|ustedes),
    si
    (puedo|puede|puedes|pueden|podemos|tiene|tienes|tienen|quiere|quieres|queda|quedan|incluye|cuesta|sale|viene|llega|llego|hace|da|sigue|resulta|tengo
    tiempo),
    si
    (confirma|confirmas|confirman|reserva|reservas|reservan|haces|hacen|aceptan|aceptas|cabe|cabemos|sirve|funciona|llueve|consigo|encuentro|sobra),
    siempre (que|y cuando), con tal (de|que), a menos que, a no ser que, salvo que, solo cuando,
    cuando, en cuanto, mientras, dependiendo, depende, según, en caso de, a condición de,
    suponiendo
  contrast: pero, sino, aunque, sin embargo, no obstante, solo que
  until: hasta
  bound: >-
    (más|menos) (de|que), (mayor|menor) (de|que|a), por (encima|debajo) de, al menos, por lo menos,
    a lo sumo, [como] (máximo|mínimo), como mucho, hasta #, entre, antes [(de|del)],
    después [(de|del)], <, >, o (más|menos|antes|después), y (pico|tantos)
  doubt: >-
    o, u, o (más|menos|antes|después), y (pico|tantos), quizá, quizás, tal vez, a lo mejor, igual,
    capaz, puede que, hasta, probablemente, posiblemente, casi, otro, otra, diferente, distinto,
    alternativa, contrario, cada, por (persona|cabeza|día|noche|semana|mes|año), todos los,
    todas las, veces, doble, triple, extra, ya, tenía, teníamos, usaba, primero, todavía, aún,
    broma, (tengo|tenemos) que, (estoy|estamos) (en|de),
    (tengo|tenemos) [(un|una)]
    (cita|turno|reunión|viaje|fiesta|cena|comida|almuerzo|evento|vuelo|cumpleaños|planes),
    hasta (luego|mañana), te (digo|confirmo), nos vemos, sí ya, resto, fin de semana, finde,
    víspera
  unsure: >-
    no [lo] (sé|sabemos|recuerdo), no estoy [(muy|tan)] (seguro|segura), no lo tengo claro, ni idea,
    no tengo [ni] idea, no me acuerdo, quizá, quizás, tal vez, a lo mejor, puede ser, depende,
    quién sabe, [me] da (igual|lo mismo), no [me] importa, indeciso, indecisa, ya veremos,
    no pasa nada, no (te preocupes|se preocupe)

  change: >-
    en realidad, quise decir, quiero decir, quería decir, digo, dije, mejor, mejor dicho, más bien,
    cambiar, cambia, cambie, cámbialo, cambio, cambié de (idea|opinión), modificar, modifica,
    actualiza, corregir, corrige, corrijo, corrección, pensándolo (bien|mejor), ups, uy,
    me (equivoqué|he equivocado), espera, perdón, perdona, disculpa
  replace: quise decir, quería decir, que (sea|sean), cámbialo, debería ser
  around_changes: prefiero, puede ser, vamos, es
  open_question: >-
    qué, cuál, cuáles, cuánto, cuánta, cuántos, cuántas, por qué, para qué, dónde, adónde, cuándo,
    quién, a qué hora, cómo (es|son|funciona|puedo|hago|se|lo|pago|va|está|estás),
    (me puedes|puedes|podrías) (decir|decirme|explicar|explicarme), dime, explícame,
    (quiero|quisiera|me gustaría) saber
  closed_question: >-
    hay, tienen, tiene, tienes, tenéis, es, son, está, están, incluye, aceptan, existe, se puede
  pronoun: yo, nosotros, nosotras, usted, ustedes, ella, ellos, ellas, eso, esto

  yes: >-
    sí, s, claro, claro que sí, por supuesto, desde luego, sin duda, correcto, correcta, exacto,
    exactamente, efectivamente, así es, eso, eso es, eso mismo, cierto, perfecto, confirmo,
    confirmado, confirmada, confirma, confirmar, [estoy] de acuerdo, acepto, apruebo, aprobado,
    autorizo, afirmativo, excelente, estupendo, fantástico, dale, hecho, trato hecho, adelante,
    hazlo, hágalo, procede, proceda, obvio, ajá, cómo no, por qué no, con [mucho] gusto,
    (sin|ningún) (problema|problemas), no hay problema, sin cambios, me apunto, me encantaría,
    me (sirve|vale), [está] todo (bien|correcto|ok|en orden),
    (es|son|está|están) [muy] (correcto|correcta|correctos|bien|perfecto|cierto|genial),
    sí (es correcto|es correcta|está bien|está perfecto|me gustaría|me interesa|me sirve|me parece
    bien|lo quiero|la quiero|lo confirmo),
    (me parece|suena|me viene|me va) [muy] (bien|perfecto|genial), por mí (bien|perfecto),
    es lo que (quiero|quería|pedí)
  yes_or_if: si
  okay: ok, vale, bueno, bien, muy bien, genial, listo, venga, órale, qué bien, de una
  content: >-
    (está|estoy|estamos) bien así, así está bien, (estoy|estamos) bien, todo bien
  musing: ah, oh, eh, mmm, pues, mira, jaja, jajaja, jeje, ya veo
  after_yes: >-
    yo, me, lo, la, el, los, las, es, eso, ese, esa, y, a, mi, para (mí|nosotros), por mí, soy,
    tengo, tenemos, estoy, quiero, queremos, me gustaría, necesito, reservar, reserva, resérvalo,
    resérvala, enviar, envíalo, mándalo, hacer, comprar, ahora, ahora mismo, todo, así,
    perfectamente, totalmente, pedido, continuar, continúa, sigue, creo que
  no: >-
    no, n, negativo, nunca, jamás, tampoco, incorrecto, incorrecta, falso, para nada, en absoluto,
    qué va, de (ninguna manera|ningún modo), ni (hablar|loco|loca|de broma),
    (claro|creo|por supuesto|me temo) que no, (mejor|prefiero|ahora|todavía|aún) no,
    no [lo] (quiero|creo|acepto|confirmo|autorizo|hagas|puedo), no exactamente,
    no (es|está) (correcto|correcta|bien|así|eso|cierto), (está|es) (mal|incorrecto|equivocado),
    no estoy de acuerdo, no me (interesa|sirve|va bien|viene bien|parece bien), no hace falta
  minding: (te|le) (importa|molesta)
  confirmation: >-
    confirma, confirmas, confirmar, confirmo, confirmamos, correcto, correcta, correctos, cierto

  one: un, una, uno, un solo, una sola
  zero: ninguno, ninguna, nadie, no (tengo|tenemos|hay) (ninguno|ninguna)
  minus: menos
  ordinal_ending: o, a, °, er, ro, ra, do, da, to, ta, mo, vo, no, ero, era
  percent: por ciento, porciento, porcentaje
  cents: centavo, centavos, céntimo, céntimos
  more: más, extra, adicionales, añade, agrega, suma, (aumenta|sube) [en]
  fewer: menos, quita, quite, resta, (reduce|baja) [en]
  how_many: cuántos, cuántas, número de, cantidad de
  how_much: cuánto, importe, monto, presupuesto, precio, coste, costo
  per_person: >-
    plaza, plazas, asiento, asientos, lugares, puestos, entradas, boleto, boletos, billete,
    billetes, pasaje, pasajes, licencia, licencias, cubiertos
  people: >-
    persona, personas, de nosotros, invitado, invitados, huésped, huéspedes, comensales, asistentes,
    participantes, pasajero, pasajeros, viajeros, usuario, usuarios, empleados, miembros
  age_group: >-
    adulto, adultos, adulta, adultas, niño, niños, niña, niñas, bebé, bebés, menores, adolescente,
    adolescentes, jubilados, hombre, hombres, mujer, mujeres, chico, chicos, chica, chicas,
    estudiantes
  relative: >-
    esposa, esposo, marido, mujer, pareja, novio, novia, prometido, prometida, amigo, amiga, colega,
    compañero, compañera, jefe, jefa, cliente, socio, socia, madre, mamá, padre, papá, hijo, hija,
    hermano, hermana, primo, prima, tío, tía, sobrino, sobrina, abuelo, abuela, nieto, nieta,
    suegro, suegra, cuñado, cuñada, acompañante, invitado, niño, niña, bebé, persona más
  companions: >-
    amigos, amigas, colegas, compañeros, compañeras, clientes, socios, acompañantes, hijos, hijas,
    hermanos, hermanas, primos, primas, parientes, familiares, nietos, sobrinos, familia, más,
    (personas|amigos|amigas) más
  pair: parejas, matrimonio, matrimonios, padres, papás, suegros
  group: equipo, familia, grupo, empresa, negocio, compañía, organización, clase
  self: yo
  alone: >-
    (solo|solamente|nada más) (yo|para mí), yo (solo|sola|nada más),
    (voy|vengo|viajo|iré) (solo|sola), sola, nadie más
  with: con, junto con, más

  option: opción, número, "#"
  all: >-
    todos, todas, todo, ambos, ambas, los dos, las dos, (todos|todas) (ellos|ellas|las opciones),
    (los|las) tres
  both: ambos, ambas, los dos, las dos
  except: excepto, menos, salvo, pero no, a excepción (de|del)

  link: de, del, el, en
  day_number: el, día
  this: este, esta, próximo, próxima, que viene
  next: próximo, próxima, que viene, que entra, siguiente, entrante
  last: pasado, pasada, último, última, anterior
  in: en, dentro de, de aquí a
  ago: hace, atrás
  before: antes
  after: después, tras
  starting: desde, a partir (de|del)
  earlier: más (temprano|pronto), antes
  later: más tarde, después
  at: "[(a|para|sobre|hacia|como a|a eso de)] las, (a|para|sobre|hacia) la, @"
  clock: h, hs, hr, hrs, horas, en punto
  am: am, a.m., a.m, a. m., a m
  pm: pm, p.m., p.m, p. m., p m
  to_hour: para las, para la
  plus_minutes: y, con
  minus_minutes: menos

  name: nombre, apellido, apellidos, te llamas, se llama
  your_name: (tu|su) nombre, te llamas, se llama usted, con quién hablo, nombre de quién
  my_name_is: >-
    [(mi|el)] nombre [completo] es, nombre :, [yo] me llamo,
    (llámame|llámeme|me llaman|me dicen|puedes llamarme), a nombre de, mi apellido es
  i_am: "[yo] soy, [(te|le)] habla, aquí"
  is_my_name: es mi nombre, al habla
  name_particle: >-
    de, del, la, las, los, da, di, van, von, y, san, don, doña, sr, sra, srta, dr, dra, lic, ing
  my_address_is: >-
    [(mi|nuestra|la)] dirección [de (entrega|envío|facturación)] es, mi domicilio es, dirección :,
    (vivo|vivimos|estoy|estamos|es|queda) en [(la|el)],
    (envíalo|mándalo|enviar|enviarlo|entregar|entrégalo) (a|en) [la], en [la]
  street: >-
    calle, c /, avenida, av, avda, paseo, plaza, pza, carrera, cra, camino, carretera, calzada,
    bulevar, boulevard, blvd, pasaje, callejón, ronda, rambla, travesía, glorieta, vía, jirón,
    diagonal, transversal, apartado

tables:
  scales:
    12: docena, docenas
    1000: mil, k
    1000000: millón, millones
  # "Cuarto" is as often a room.
  fractions:
    1/2: medio, media
  currencies:
    USD CAD AUD NZD: dólar, dólares
    USD: dólares (americanos|estadounidenses)
    EUR: euro, euros
    GBP: libra, libras
    BRL: reales
    JPY: yenes
    CHF: francos
    MXN ARS CLP COP UYU DOP CUP: peso, pesos
    MXN: pesos mexicanos
    ARS: pesos argentinos
    CLP: pesos chilenos
    COP: pesos colombianos
    PEN: soles
    GTQ: quetzales
    CRC: colones
    VES: bolívares
  positions:
    1: de arriba
    2: segundo
    -1: último, última, de abajo
    -2: penúltimo, penúltima
  days:
    -2: anteayer, antier, antes de ayer
    -1: ayer, anoche
    0: hoy, esta (mañana|tarde|noche), ahora
    1: mañana
    2: pasado mañana
  weekdays:
    0: lun
    2: mié
    3: jue
    4: vie
    5: sáb
    6: dom
  feasts:
    01-01: "[día de] año nuevo"
    01-06: "[día de] reyes"
    02-14: "[día de] san valentín, día de los enamorados"
    05-01: día del (trabajo|trabajador), día de los trabajadores
    10-31: halloween
    11-02: día de [los] muertos
    11-23/4: black friday
    12-24: nochebuena, noche buena, víspera de navidad
    12-25: "[día de] navidad"
    12-31: nochevieja, noche vieja, fin de año, víspera de año nuevo
    -46: miércoles de ceniza
    -7: domingo de ramos
    -3: jueves santo
    -2: viernes santo
    -1: sábado (santo|de gloria)
    0: "[domingo de] pascua, domingo de resurrección"
    1: lunes de pascua
  units:
    seconds: segundos
    minutes: minuto, minutos, min, mins
    hours: hora, horas, h, hs, hr, hrs
    days: día, días, noche, noches
    weeks: semana, semanas
    months: mes, meses
    years: año, años
  implied_units:
    years: edad
    days: estancia, estadía
  periods:
    morning: (de|por|en|a) la mañana, (esta|de) mañana, temprano
    midday: del mediodía
    afternoon: (de|por|en|a) la tarde, esta tarde
    night: (de|por|en|a) la noche, (esta|de) noche
    small_hours: (de|por|en) la madrugada, de madrugada
  hours:
    0: medianoche, media noche
    12: mediodía, medio día

mail:
  forward: rv
  away: respuesta automática, fuera de la oficina
  on_date: el
  wrote: escribió
  from: de
  subject: asunto
  greeting: hola, buenas, buenos días, buenas tardes, buenas noches
  closing: >-
    saludos, un saludo, saludos cordiales, un cordial saludo, atentamente, cordialmente, gracias,
    muchas gracias, un abrazo
  sent_from: enviado desde, obtener outlook para
  further: abajo, debajo, entre líneas, a continuación, firma, mis datos, mi número, mi dirección
  confidential: confidencial, confidenciales
  addressee: destinatario, por error
  outside: correo externo, remitente externo
  gateway: >-
    se originó fuera de la organización,
    no suele recibir correo electrónico de, correo electrónico ha sido analizado en busca de virus
