# Portuguese. en.yaml explains each part.

phrases:
  retry: "Desculpe, preciso de {{ expects }}."
  guess: "Quis dizer {{ value }}?"
  guess_other: "Posso anotar {{ value }} para {{ label }}?"
  yes_or_no: "Só para ter certeza, responda sim ou não."
  guess_refused: "Desculpe o engano."
  gave_up: "Desculpe, não consegui entender, então vou parar por aqui."
  ask: "Para {{ label }}, preciso de {{ expects }}."
  noted: "Anotado."
  corrected: "Alterei {{ label }} para {{ value }}."
  locked: "Isso já foi processado, então não consigo alterar por aqui."
  unchanged: "Certo, suas respostas anteriores continuam valendo."
  cannot_go_back: "Esta é a primeira pergunta."
  required: "Preciso desta resposta para continuar."
  cancelled: "Certo, parei por aqui."
  wait: "Sem pressa."
  greet: "Olá!"
  why: "Preciso disso para continuar com “{{ flow_name }}”."
  repeat: "Claro."
  outdated: "Sua mensagem cruzou com esta pergunta, então não a considerei como resposta."
  person: "Chamei uma pessoa para entrar na conversa. Para seguir sem esperar, diga “continuar”."
  person_pending: "Ninguém entrou ainda. Para seguir sem esperar, diga “continuar”."
  person_absent: "Desculpe, ninguém pôde entrar na conversa."
  person_withdrawn: "Tudo bem, retirei o pedido. Como posso ajudar?"
  queue_closed: "Ninguém está disponível no momento.{% if opens %} Voltamos {{ opens }}.{% endif %}"
  leave_message: "Deixe sua mensagem aqui, e responderemos assim que possível."
  which_flow: "A qual destas opções você se refere?"
  returning: "Voltando a “{{ flow_name }}”."
  no_answer: "Desculpe, não consigo responder a isso agora."
  failed: "Desculpe, algo deu errado do nosso lado. Tente de novo em instantes."
  budget_spent: "Cheguei ao meu limite de hoje e não posso responder a isso. Tente de novo mais tarde."
  stop_by_mail: "Para não receber mais e-mails nossos, responda STOP."
  too_long: "Isso é longo demais para eu ler. Por favor, encurte."
  partial: "Parte do que eu preciso não estava disponível para esta resposta."
  trying_again: "Está demorando mais que o normal. Tentando de novo."
  by_number: "Responda com um número."
  by_numbers: "Responda com um ou mais números."
  by_lines: "Responda com uma linha para cada:"
  choose: "Escolher"
  old_button: "Esse botão é de uma mensagem anterior, por isso não fiz nada com ele."
  unreadable: "Desculpe, só consigo ler texto e arquivos."
  file_refused: "Desculpe, não consegui receber a sua mensagem com os arquivos. Podem ser grandes demais, ou muitos."
  unavailable: "Desculpe, não estou disponível no momento."
  opted_out: "Você não receberá mais mensagens nossas aqui. Para voltar a recebê-las, envie START."
  opted_in: "Você voltará a receber as nossas mensagens aqui. Para deixar de recebê-las, envie STOP."
  link_taken: "Podemos continuar por aqui. O chat da web que criou este link vê o que dizemos, então não continue se ele não for seu."
  link_unconfirmed: "Quem estiver no chat da web que criou este link veria tudo o que dissemos aqui. Se foi você que o criou, abra-o ou envie-o mais uma vez. Se outra pessoa o enviou, ignore-o."
  link_refused: "Esse link já foi usado ou expirou. Peça um novo, por favor."
  score_request: "Como nos saímos? Responda com um número de 1 (ruim) a 5 (excelente)."
  score_taken: "Agradecemos a sua avaliação."
  holding: "Isto ainda está em andamento. Escrevo aqui assim que houver novidades."
  reminder: "Ainda está aí?"
  undone: "Desfiz “{{ label }}”{% if value %} ({{ value }}){% endif %}."
  undo_failed: "Não consegui desfazer “{{ label }}”{% if value %} ({{ value }}){% endif %}. A nossa equipe foi avisada."
  invalid: "Desculpe, não posso aceitar isso para {{ label }}."
  cannot_check: "Desculpe, não consegui verificar isso agora."
  nothing_to_choose: "Desculpe, de momento não há opções disponíveis."
  yes: "Sim"
  no: "Não"
  skip: "Pular"
  something_else: "Outra coisa"

expected:
  text: "uma resposta a esta pergunta, com até {max_length} caracteres"
  name: "um nome"
  address: "um endereço, com rua e número"
  integer: "um número inteiro"
  number: "um número"
  money: "um valor em dinheiro"
  boolean: "um sim ou um não"
  choice: "uma destas opções: "
  choices: "uma ou mais destas opções: "
  email: "um e-mail, como nome@example.com"
  phone: "um telefone com o código do país"
  url: "um endereço web, como example.com"
  date: "uma data, como 14 de março"
  time: "um horário, como 14h30"
  pattern: "um valor no formato esperado"
  cpf: "um CPF válido"
  cnpj: "um CNPJ válido"
  cep: "um CEP de oito dígitos"
  file: "um arquivo anexado"
  json: "JSON de até 16 KB"
  in_currency: " em {currency}"
  from_min: ", a partir de {min}"
  up_to_max: ", até {max}"
  from_min_to_max: ", de {min} a {max}"

spellings:
  três: tres
  sétimo: setimo
  décimo: decimo
  aproximadamente: uns, umas
  você: vc, ce
  vocês: vcs
  para: pra
  para as: pras
  para o: pro
  para os: pros
  está: tá
  estou: tô
  é: eh
  que: q
  por que: pq
  também: tb, tbm
  hoje: hj
  amanhã: amn, amnh
  depois: dps
  agora: agr
  por favor: pf, pfv, pfvr, porfa, porfavor, pls
  obrigado: obg, obgd, obgda, brigado, brigada
  valeu: vlw
  beleza: blz
  certeza: ctz
  com certeza: concerteza
  ok: okay, okey, oki, oquei
  sim: ss, simm, siim
  não: ñ, nn, naum, naoo
  espera aí: peraí, perae
  espera: pera
  tudo: td
  muito: mt, mto
  mesmo: msm
  comigo: cmg
  quanto: qto, qnto
  quando: qdo, qnd
  próxima: prox
  pessoas: pax, pesoas

consent:
  stop: >-
    descadastrar, descadastrar me, parar mensagens, não quero receber mensagens,
    não quero mais receber mensagens, não quero receber mais mensagens
  stop_or_cancel: parar, pare
  stop_or_answer: sair
  start: começar, iniciar, recomeçar
  courtesy: por favor, obrigado, obrigada

acts:
  cancel: >-
    cancelar, cancela, cancele, parar, pare, para (tudo|com isso), sair, encerrar, encerra, encerre,
    esquece, esqueça, desistir, desisto, desisti, deixa (para lá|quieto|estar), me deixa em paz,
    tchau, adeus, não quero [mais] continuar, não quero mais, não tenho [mais] interesse,
    perdi o interesse, não estou [mais] (interessado|interessada),
    (encerrar|terminar) (a conversa|o chat|o atendimento)
  skip: >-
    pular, pula, pule, saltar, salta, omitir, passo, passa, passar, próxima, próximo,
    próxima pergunta, (deixa|deixe|deixar) em branco,
    prefiro não [(dizer|informar|responder|falar|passar|compartilhar|dar)],
    não (quero|vou) (dizer|informar|responder|falar|passar|compartilhar|dar), sem comentários,
    não é da sua conta, não te interessa, [isso] é (pessoal|particular|privado|confidencial)
  decline: >-
    nenhum, nenhuma, nada, nada (mais|a acrescentar|a declarar), mais nada, n/a, não se aplica,
    não (precisa|é preciso|é necessário),
    não (tenho|temos|possuo|tem|há) [(nenhum|nenhuma|um|uma|não)],
    (por enquanto|desta vez|dessa vez) não
  back: >-
    voltar, volta, volte, voltar atrás, anterior, desfazer, desfaz,
    [(voltar|volta|volte) [para] (a|o|ao)] (pergunta|etapa|passo) anterior
  wait: >-
    (espera|espere|esperar|aguarda|aguarde|aguardar|aguenta|calma|segura) [(aí|lá)] [só] [um
    (pouco|pouquinho|bocado|bocadinho)],
    [(espera|espere|aguarda|aguarde|só)] (um|#)
    (momento|momentinho|minuto|minutos|minutinho|minutinhos|min|segundo|segundos|segundinho|seg|instante|instantinho),
    momento, momentinho, minutinho, só um pouco, já volto, volto já,
    já (vejo|respondo|te digo|te falo|te respondo),
    (deixa|deixe) [(eu|me)]
    (ver|pensar|conferir|verificar|checar|olhar|confirmar|perguntar|procurar|consultar|pegar),
    (vou|vamos|preciso|precisamos|tenho que|tenho de)
    (pensar|conferir|verificar|checar|perguntar|procurar|consultar|decidir|ver com|ver
    aqui|confirmar com|falar com (meu|minha|o meu|a minha)),
    (vou|preciso|tenho que|tenho de) (ver|olhar|confirmar), quero pensar,
    (me dá|me dê|preciso de) (um|mais) tempo,
    [ainda] estou (pensando|vendo|procurando|verificando|decidindo|a pensar|a ver),
    depois [eu] [te] (digo|falo|aviso|vejo|confirmo), te (aviso|falo|digo) [depois], ainda não, hum,
    hmm, hm
  greet: >-
    oi, oie, olá, opa, alô, e aí, eai, salve, bom dia, boa (tarde|noite), (oi|olá) tudo (bem|bom),
    tudo bom, como (vai|está) [você], [(tem|há)] alguém aí, [ainda] está aí
  why: >-
    por que, porque, para que, por qual (motivo|razão), qual [é] o motivo, para que (serve|é) isso,
    (por que|porque|para que) [(você|vocês)] (precisa|precisam|quer|querem|pergunta|perguntam)
    [saber] [(disso|isso)],
    (por que|porque) [eu] (preciso|tenho que|devo), [isso] é [mesmo] (necessário|obrigatório),
    precisa mesmo, o que [(você|vocês)] (vai|vão) fazer com
  repeat: >-
    repete, repita, repetir, (repete|repita|repetir) a pergunta, de novo, outra vez, mais uma vez,
    hein, hã, como, como assim, como é que é, que, não (entendi|percebi|compreendi) [a pergunta],
    voltei, onde (estávamos|paramos), qual (era|foi|é) [mesmo] a pergunta,
    o que [você] (disse|perguntou|quer dizer), (fala|diz|diga) de novo
  person: >-
    (quero|preciso de) uma pessoa,
    (falar|conversar) com [(um|uma|o|a)]
    (atendente|humano|pessoa|alguém|operador|agente|gerente|supervisor|suporte|responsável|vendedor|funcionário|ser
    humano) [(de verdade|real|humano)],
    (me passa|me passe|me transfere|me transfira|transferir|chama|chame|chamar) [para]
    [(um|uma|o|a)] (atendente|humano|pessoa|alguém|gerente|supervisor|suporte)
  resume: >-
    continuar, continua, continue, seguir, segue, prosseguir, retomar, vamos continuar,
    [estou] (pronto|pronta)

words:
  courtesy: >-
    por favor, por gentileza, (se faz|faz|faça o) favor, favor, [muito] (obrigado|obrigada), valeu,
    grato, grata, agradeço, ah, oh, olha, bem, bom, então, pois, né, senhor, senhora, moço, moça,
    cara, desculpa, desculpe, perdão, kk, kkk, kkkk, rs, rsrs, haha, oi, olá, opa, bom dia,
    boa (tarde|noite), se [for] possível, se (puder|der), :), :d, ;), por hoje é só, é só por hoje
  harmless: >-
    eu, nós, a gente, você, vocês, me, mim, te, lhe, isso, isto, esse, essa, este, esta, aquele,
    aquela, aqui, aí, lá, que, é, são, sou, somos, estou, estamos, estão, ser, será, serão, seremos,
    seria, seriam, seríamos, vai, vão, vou, vamos, fica, ficam, ficaria, ficar, pode, podem,
    poderia, posso, podemos, tem, dá, deve ser, no total, ao todo, total, só, somente, apenas,
    cerca de, por volta (de|das|da|do), em torno de, aproximadamente, mais ou menos, tipo,
    exatamente, em ponto, mesmo, mesma, realmente, também, agora, com certeza, acho, acho que,
    creio que, acredito que, diria, digamos, (contando|incluindo) (comigo|eu), comigo, boa, ótimo,
    ótima, perfeito, ideal, melhor, legal, de preferência, preferência, preferido, favorito,
    suficiente, basta, bastam, serve, funciona, parece, dia, data, hora, horário, número, valor,
    quantidade, opção, plano, nome, endereço, email, e-mail, telefone, celular, telemóvel, whatsapp,
    zap, site, link, código, cep, cpf, cnpj, contato, contacto,
    (email|e-mail|telefone) (pessoal|profissional|do trabalho), liga, ligue, escreva, pedido, conta,
    tamanho, fazer, faz, coloca, coloque, põe, bota, anota, anote, interessado, interessada, decidi,
    dizer, um, uma, eu sou, (sou|é) (o|a), (fica|é|estou|estamos) (na|no)
  scheduling: >-
    eles, elas, ele, ela, desde, a partir (de|do|da|das), disponível, livre, mesa, quarto, reserva,
    consulta, reunião, agendamento, viagem, estadia, festa, grupo, família, vir, venho, vem, vimos,
    vêm, virei, virá, viremos, virão, ir, irei, irá, iremos, irão, sair, saio, sai, saímos, partir,
    parto, partimos, viajar, viajo, viajamos, ficamos, fico, ficaremos, nasci, nasceu, nascemos,
    nascido, nascida, nascimento, aniversário, foi, aconteceu, acontece, ocorreu, ocorre, ocorrerá,
    comemorar, celebrar, visitar, ver, assistir, comer, jantar, almoçar, almoço, café da manhã,
    evento, show, voo, entrega
  travel: >-
    viagem, viajar, viajo, viajamos, sair, saio, saímos, partir, parto, partimos, partida, voo,
    ônibus, passagem, hotel
  duty: (tenho|temos) (que|de), preciso, precisamos
  outset: >-
    início, começo, começa, começar, começamos, começando, chegar, chego, chega, chegam, chegamos,
    chegarei, chegaremos, chegando, chegada, entrada, entrar, entro, entramos, ida, check in,
    checkin, retirar, retirada, retiro, buscar
  finish: >-
    fim, término, termina, terminar, terminando, volta, voltar, volto, voltam, voltamos, voltarei,
    voltaremos, voltando, retorno, retornar, retorna, retornamos, regresso, regressar, regressamos,
    saída, check out, checkout, devolver, devolvo, devolução, (vou|vamos|ir) embora
  owning: >-
    tenho, temos, uso, usamos, (estou|estamos) (usando|no|na), pagamos, atualmente, no momento,
    hoje em dia
  request: >-
    quero, queremos, queria, queríamos, quer, querer, gostaria, gostaríamos, gostava, adoraria,
    desejo, preciso, precisamos, precisava, precisaria, precisar, prefiro, preferimos, preferia,
    escolho, escolhi, escolhemos, escolher, (fico|ficamos|ficar) com, (vou|vamos) de, reservar,
    reserve, reservo, marcar, marca, marque, agendar, agenda, agende, me (dá|dê|vê), procuro,
    procuramos, procurando, pretendo, pretendemos, planejo, comprar, contratar, assinar, enviar,
    envia, envie, mandar, manda, mande, transferir, pagar, pedir, adicionar, usar, use,
    quero [(o|a)] [(meu|minha)] (pedido|plano|produto|serviço|reserva|assinatura|consulta), alugar,
    levar, que tal, pode ser, poderia ser, dá para, tem como
  approval: por favor, serve, (está|fica|seria) (bom|ótimo|perfeito|bem)
  because: porque, pois, já que
  therefore: então, portanto, por isso
  pointing_back: isso, esse, essa, ele, ela, lá, nesse, nessa, o que
  determiner: o, a, os, as, um, uma
  possessive: meu, minha, meus, minhas, nosso, nossa, nossos, nossas, seu, sua, seus, suas
  preposition: >-
    em, no, na, nos, nas, num, numa, de, do, da, dos, das, ao, aos, com, para, por, pelo, pela,
    perto de, via
  for: para, por, durante
  and: e, e mais, &, +
  # Not "não", which also makes "não cancela".
  staff: >-
    [(um|uma)] (atendente|humano|operador|operadora|agente|ser humano|atendente humano),
    atendimento humano, [uma] pessoa (de verdade|real), atendimento ao cliente
  after_staff: >-
    agora [mesmo], já, aqui, aí, urgente, rápido, imediatamente, seria (melhor|bom|ótimo),
    [e] não um (bot|robô)
  around_acts: >-
    eu, nós, você, me, isso, isto, disso, essa, esta, esse, este, um, uma, o, a, de, só, agora,
    por enquanto, aqui, aí, tudo, pode, posso, podemos, poderia, quero, queria, gostaria, preciso,
    vamos, vou, dá, dê, na verdade, ok, sim, espera, pergunta, etapa, mesmo, primeiro, rapidinho,
    informação, saber, melhor

  negation: >-
    não, nunca, jamais, nem, nenhum, nenhuma, nada de, sem, em vez (de|do|da), ao invés (de|do|da),
    no lugar (de|do|da), exceto, menos, tirando, fora, salvo, demais, muito (cedo|tarde|caro),
    evitar, odeio, detesto, ocupado, ocupada, impossível, indisponível, ruim, errado, errada,
    esquece, esqueça, não (quero|serve|dá|pode|posso|pode ser|precisa),
    (melhor|prefiro|agora|ainda) não
  condition: >-
    se, só se, caso, desde que, contanto que, a (menos|não ser) que, só quando, assim que,
    dependendo, depende, na condição de, com a condição de, senão, supondo
  contrast: mas, porém, contudo, entretanto, no entanto, só que, embora, apesar de
  until: até
  bound: >-
    (mais|menos) (de|que|do que), (maior|menor) (que|do que), acima (de|do|dos), abaixo (de|do|dos),
    pelo menos, ao menos, [no] (máximo|mínimo), até #, entre, antes [(de|do|da|das)],
    depois [(de|do|da|das)], após, <, >, ou (mais|menos|antes|depois), para cima,
    e (poucos|poucas|tantos)
  doubt: >-
    ou, ou (mais|menos|antes|depois), para cima, e (poucos|poucas|tantos), talvez, provavelmente,
    possivelmente, até, quem sabe, pode ser que, quase, outro, outra, outros, outras, diferente,
    alternativa, contrário, cada, por (pessoa|cabeça|dia|noite|semana|mês|ano), toda, todo,
    todas as, todos os, vezes, dobro, triplo, extra, já, tinha, tínhamos, usava, primeiro, ainda,
    brincadeira, brincando, (tenho|temos) (que|de), até parece, sei,
    (tenho|temos|tem) [(um|uma)]
    (reunião|consulta|viagem|festa|jantar|almoço|evento|show|voo|compromisso|aniversário),
    (estou|estamos) (em|de), até (logo|mais|amanhã), te digo, em natal, (vou|vai) fazer #, resto,
    (fim|final) de semana, véspera
  unsure: >-
    não (sei|sabemos|lembro|me lembro|faço ideia|importa|decidi), não tenho [(muita|tanta)] certeza,
    não tenho ideia, não estou (certo|certa|seguro|segura), sei lá, talvez, depende, quem sabe,
    tanto faz, (indeciso|indecisa), [estou] (em|na) dúvida, pois não, pode deixar, vamos ver

  change: >-
    na verdade, aliás, quis dizer, quer dizer, digo, eu disse, ou melhor, melhor, mudar, muda, mude,
    mudei, mudei de ideia, trocar, troca, troque, alterar, altera, altere, atualizar, corrigir,
    corrige, corrija, corrigindo, correção, pensando (bem|melhor), ops, errei, me enganei, foi mal,
    espera, desculpa, desculpe, perdão
  replace: quis dizer, muda, mude, (muda|mude|troca|troque|altera|altere) para, era para ser
  around_changes: prefiro, pode ser, vamos, marca, é
  open_question: >-
    o que, qual, quais, quanto, quanta, quantos, quantas, por que, para que, onde, aonde, quando,
    quem, como, que (horas|dia|dias|tipo), (pode|poderia) me (dizer|explicar|informar),
    me (diz|diga|explica|explique), (quero|queria|gostaria de) saber
  closed_question: >-
    vocês, você, tem, há, existe, existem, aceita, aceitam, inclui, vem com, será que, é possível
  pronoun: eu, nós, você, vocês, ele, ela, eles, elas, isso, isto

  yes: >-
    sim, s, (sou|tenho|vou|estou|é|já) sim, claro, claro que sim, com [toda] certeza, certamente,
    sem dúvida, correto, correta, certinho, isso, [é] isso [(mesmo|aí)], exato, exatamente,
    perfeito, confirmo, confirmado, confirmada, confirma, confirmar, concordo, de acordo, aceito,
    aprovo, aprovado, autorizo, afirmativo, positivo, verdade, é verdade, excelente, maravilha,
    fechado, fechou, combinado, lógico, óbvio, pode, pode ser, quero, vamos (lá|nessa|em frente),
    bora, vai em frente, manda (ver|bala),
    pode (confirmar|seguir|prosseguir|mandar|enviar|marcar|agendar|reservar), uhum, aham,
    por que não, (sem|nenhum) (problema|problemas), não (tem|há) problema, sem alterações,
    com prazer, [(está|é|parece|ficou)] tudo (certo|certinho|correto|ok), estou (dentro|de acordo),
    (está|estão|é|parece|ficou) [muito]
    (certo|certa|certos|certinho|correto|correta|corretos|bom|bem|ótimo|perfeito|ok),
    por mim (tudo bem|ok|pode ser), serve, funciona, é o que [eu] (quero|queria|pedi)
  okay: >-
    ok, bom, certo, está, beleza, tudo bem, ótimo, legal, show, joia, tranquilo, muito (bem|bom),
    fixe
  content: >-
    (está|estou|estamos|tudo) (bom|bem|ótimo|certo) assim, (estou|estamos) (bem|de boa|tranquilo),
    tranquilo, tudo bem
  musing: ah, oh, hum, hmm, olha, pois, kk, kkk, kkkk, rs, rsrs, haha, entendi
  after_yes: >-
    eu, nós, você, me, é, isso, esse, essa, o, a, os, as, e, de, meu, minha, para (mim|nós),
    por mim, sou, tenho, temos, estou, vou, queremos, gostaria, preciso, reservar, marcar, agendar,
    enviar, envia, mandar, manda, fazer, faz, comprar, agora, tudo, muito, mesmo, assim,
    perfeitamente, totalmente, reserva, pedido, continuar, seguir, acho que, creio que, já sou,
    pode continuar,
    quero [(o|a)] [(meu|minha)] (pedido|plano|produto|serviço|reserva|assinatura|consulta)
  no: >-
    não, n, negativo, nunca, jamais, errado, errada, incorreto, incorreta, falso,
    de (jeito nenhum|forma alguma|modo algum), nem (pensar|a pau), nada disso,
    (claro|lógico|acho|creio|óbvio) que não, (melhor|prefiro|agora|ainda) não,
    não (quero|concordo|aceito|confirmo|autorizo|precisa|serve|dá|pode|posso|pode
    ser|mesmo|exatamente),
    não é [bem] (isso|assim), não (está|é) (certo|correto|bom|ok|verdade),
    está (errado|errada|incorreto), discordo, recuso, dispenso, sem chance, não tenho interesse
  minding: se importa, te importa
  confirmation: >-
    confirma, confirmar, confirmo, confirmando, confere, correto, correta, corretos, certo, certos

  one: um, uma, um único, uma única
  zero: nenhum, nenhuma, ninguém, não (tenho|temos|tem|há) (nenhum|nenhuma)
  minus: menos
  ordinal_ending: o, a, °
  percent: por cento, porcento, porcentagem, percentual
  cents: centavo, centavos, cêntimo, cêntimos
  more: >-
    mais, a mais, extra, extras, adicionais, adiciona, adicione, acrescenta, acrescente,
    (aumenta|aumente) [em]
  fewer: a menos, tira, tire, remove, remova, (diminui|diminua|reduz|reduza) [em]
  how_many: quantos, quantas, número de, quantidade de
  how_much: quanto, valor, orçamento, preço, custo
  per_person: >-
    lugar, lugares, assento, assentos, ingresso, ingressos, bilhete, bilhetes, passagem, passagens,
    entradas, vaga, vagas, licença, licenças
  people: >-
    pessoa, pessoas, de nós, convidado, convidados, hóspede, hóspedes, participante, participantes,
    passageiro, passageiros, viajantes, usuário, usuários, utilizadores, funcionários,
    colaboradores, membros
  age_group: >-
    adulto, adultos, adulta, adultas, criança, crianças, bebê, bebês, adolescente, adolescentes,
    idoso, idosos, idosa, idosas, homem, homens, mulher, mulheres, menino, meninos, menina, meninas,
    estudantes, miúdos
  relative: >-
    esposa, esposo, marido, mulher, companheiro, companheira, parceiro, parceira, namorado,
    namorada, noivo, noiva, amigo, amiga, colega, chefe, cliente, sócio, sócia, mãe, pai, filho,
    filha, irmão, irmã, primo, prima, tio, tia, sobrinho, sobrinha, avô, neto, neta, sogro, sogra,
    cunhado, cunhada, acompanhante, convidado, criança, bebê
  companions: >-
    amigos, amigas, colegas, clientes, sócios, acompanhantes, filhos, filhas, irmãos, irmãs, primos,
    primas, parentes, familiares, netos, netas, sobrinhos, sobrinhas, família
  pair: casal, casais, pais, sogros
  group: equipe, equipa, time, família, grupo, turma, empresa, negócio, organização
  self: eu, mim
  alone: >-
    (só|somente|apenas) (eu|para mim), eu (só|apenas), sozinho, sozinha, mais ninguém, ninguém mais
  with: com, junto com, levando, mais

  option: opção, número, alternativa, nº, "#"
  all: >-
    todos, todas, tudo, ambos, ambas, os dois, as duas, (todos|todas) (eles|elas|as opções),
    (todos os|todas as) #
  both: ambos, ambas, os dois, as duas
  except: exceto, menos, tirando, fora, salvo, mas não, com exceção (de|do|da)

  link: de, do, da, em, no, na
  day_number: dia
  this: >-
    este, esta, esse, essa, neste, nesta, nesse, nessa, deste, desta, desse, dessa, próximo,
    próxima
  next: próximo, próxima, que vem, seguinte
  last: passado, passada, último, última, anterior
  in: em, daqui [a], dentro de
  ago: há, faz, atrás
  before: antes
  after: depois, após
  starting: a partir (de|do|da), a contar (de|do|da)
  earlier: mais cedo, antes
  later: mais tarde, depois
  at: às, pelas, para as, lá pelas, por volta das, @
  clock: h, hs, hr, hrs, hora, horas, em ponto
  am: am
  pm: pm
  to_hour: para as, para a, para o
  plus_minutes: e
  minus_minutes: menos

  name: nome, sobrenome, apelido, se chama, te chamar, chamá-lo
  your_name: >-
    (seu|teu) [primeiro] nome, se chama, te chamas, te chamar, com quem [eu] (falo|estou falando),
    nome de quem
  my_name_is: >-
    [o] [meu] nome [completo] é, nome :, [eu] me chamo, chamo-me, pode me chamar de,
    me (chama|chame|chamam) de, (em|no) nome (de|do|da), meu sobrenome é
  i_am: "[eu] sou [(o|a)], aqui é [(o|a)], é (o|a), quem fala é [(o|a)]"
  is_my_name: é [o] meu nome, aqui, falando
  name_particle: de, da, do, dos, das, del, di, du, van, von, e, sr, sra, dr, dra, prof, jr
  my_address_is: >-
    [(o|a)] [(meu|nosso|minha)] (endereço|morada) [de (entrega|cobrança)] é, endereço :,
    [eu] (moro|moramos|vivo) (na|no|em), (fica|é|estou|estamos) (na|no),
    (entrega|entregue|entregar|manda|mande|mandar|envia|envie|enviar) (na|no|em|para) [a], na, no
  street: >-
    rua, r ., avenida, av, alameda, al ., travessa, tv, praça, largo, estrada, rodovia, rod, viela,
    beco, quadra, calçada, ladeira, via, caixa postal

tables:
  scales:
    12: dúzia, dúzias
    1000: mil, k
    1000000: milhão, milhões, mi
    1000000000: bilhão, bilhões, bi
  # "Quarto" is more often a room.
  fractions:
    1/2: meio, meia
  currencies:
    BRL: real, reais, conto, contos, pila
    USD CAD AUD NZD: dólar, dólares
    USD: dólares americanos
    EUR: euro, euros
    GBP: libra, libras
    JPY: iene, ienes
    CHF: francos
    MXN ARS CLP COP UYU: pesos
    AOA: kwanza, kwanzas
    MZN: metical, meticais
  positions:
    1: de cima
    2: segunda
    4: quarta
    5: quinta
    6: sexta
    -1: último, última, de baixo
    -2: penúltimo, penúltima
  days:
    -2: anteontem, antes de ontem
    -1: ontem
    0: hoje, ainda hoje, (esta|essa|nesta) (manhã|tarde|noite), agora
    1: amanhã
    2: depois de amanhã
  weekdays:
    0: segunda, seg, 2ª feira
    1: terça, 3ª feira
    2: quarta, qua, 4ª feira
    3: quinta, qui, 5ª feira
    4: sexta, sex, 6ª feira
    5: sab
    6: dom
  feasts:
    01-01: "[dia de] ano novo"
    01-06: dia de reis
    06-24: dia de são joão
    10-31: halloween, dia das bruxas
    05-01: dia do (trabalho|trabalhador)
    11-02: "[dia de] finados"
    11-23/4: black friday
    12-24: véspera (de|do) natal, noite de natal, consoada
    12-25: "[dia de] natal"
    12-31: réveillon, véspera (de|do) ano novo, virada do ano, passagem de ano
    -47: terça [feira] de carnaval
    -46: quarta [feira] de cinzas
    -7: domingo de ramos
    -2: sexta [feira] (santa|da paixão)
    -1: sábado de aleluia
    0: "[domingo de] páscoa"
    60: corpus christi, corpo de deus
  units:
    seconds: segundos
    minutes: minuto, minutos, min, mins
    hours: hora, horas, h, hs, hr, hrs
    days: dia, dias, noite, noites, diária, diárias
    weeks: semana, semanas
    months: mês, meses
    years: ano, anos
  implied_units:
    years: idade
    days: estadia
  periods:
    morning: "[(da|de|pela|na|esta|essa|nesta)] manhã, de manhãzinha, cedo"
    afternoon: (da|de|à|pela|na|esta|essa|nesta) tarde, (no fim|no final) da tarde
    night: (da|de|à|pela|na|esta|essa|nesta) noite
    small_hours: (da|de) madrugada
  hours:
    0: meia-noite
    12: meio-dia

mail:
  reply: res
  forward: enc
  away: resposta automática, ausência temporária
  on_date: em, no dia, às, a
  wrote: escreveu
  from: de
  subject: assunto
  greeting: olá, oi, bom dia, boa tarde, boa noite
  closing: >-
    atenciosamente, att, cumprimentos, com os melhores cumprimentos, abraço, abraços, obrigado,
    obrigada, muito obrigado, muito obrigada
  sent_from: enviado do, enviado de, enviado a partir do, obter o outlook para
  further: abaixo, em baixo, no texto, assinatura, meus dados, meu número, meu endereço
  confidential: confidencial, confidenciais
  addressee: destinatário, por engano
  outside: e-mail externo, remetente externo
  gateway: >-
    originado fora da organização,
    não costuma receber emails de, não costuma receber e-mails de, e-mail foi verificado quanto a vírus
