# French. en.yaml explains each part.

phrases:
  retry: "Désolé, il me faut {{ expects }}."
  guess: "Vouliez-vous dire {{ value }} ?"
  guess_other: "Dois-je noter {{ value }} pour {{ label }} ?"
  yes_or_no: "Pour être sûr, merci de répondre par oui ou par non."
  guess_refused: "Désolé pour la confusion."
  gave_up: "Désolé, je n'ai pas réussi à comprendre, je m'arrête donc ici."
  ask: "Pour {{ label }}, il me faut {{ expects }}."
  noted: "C'est noté."
  corrected: "J'ai modifié {{ label }} : {{ value }}."
  locked: "Cela a déjà été traité, je ne peux donc pas le modifier ici."
  unchanged: "D'accord, vos réponses précédentes restent valables."
  cannot_go_back: "C'est la première question."
  required: "J'ai besoin de cette réponse pour continuer."
  cancelled: "D'accord, j'arrête là."
  wait: "Prenez votre temps."
  greet: "Bonjour !"
  why: "J'en ai besoin pour poursuivre « {{ flow_name }} »."
  repeat: "Bien sûr."
  outdated: "Votre message a croisé cette question, je ne l'ai donc pas pris comme réponse."
  person: "J'ai demandé à quelqu'un de nous rejoindre. Pour poursuivre sans attendre, écrivez « continuer »."
  person_pending: "Personne ne nous a encore rejoints. Pour poursuivre sans attendre, écrivez « continuer »."
  person_absent: "Désolé, personne n'a pu nous rejoindre."
  person_withdrawn: "Entendu, j'ai retiré la demande. Comment puis-je vous aider ?"
  queue_closed: "Personne n'est disponible pour le moment.{% if opens %} Nous serons de retour le {{ opens }}.{% endif %}"
  leave_message: "Laissez votre message ici, nous vous répondrons dès que possible."
  which_flow: "De laquelle de ces options s'agit-il ?"
  returning: "Revenons à « {{ flow_name }} »."
  no_answer: "Désolé, je ne peux pas répondre à cela pour le moment."
  failed: "Désolé, un problème est survenu de notre côté. Veuillez réessayer dans un instant."
  budget_spent: "J'ai atteint ma limite pour aujourd'hui et je ne peux pas répondre. Veuillez réessayer plus tard."
  stop_by_mail: "Pour ne plus recevoir nos e-mails, répondez STOP."
  too_long: "C'est trop long pour que je le lise. Merci de le raccourcir."
  partial: "Une partie de ce qu'il me faut n'était pas disponible pour cette réponse."
  trying_again: "Cela prend plus de temps que d'habitude. Je réessaie."
  by_number: "Répondez par un numéro."
  by_numbers: "Répondez par un ou plusieurs numéros."
  by_lines: "Répondez avec une ligne pour chacun :"
  choose: "Choisir"
  old_button: "Ce bouton appartient à un message précédent, je n'en ai donc pas tenu compte."
  unreadable: "Désolé, je ne peux lire que du texte et des fichiers."
  file_refused: "Désolé, je n'ai pas pu recevoir votre message avec ses fichiers. Ils sont peut-être trop lourds, ou trop nombreux."
  unavailable: "Désolé, je ne suis pas disponible pour le moment."
  opted_out: "Vous ne recevrez plus de messages de notre part ici. Pour en recevoir à nouveau, envoyez START."
  opted_in: "Vous recevrez à nouveau nos messages ici. Pour les arrêter, envoyez STOP."
  link_taken: "Nous pouvons continuer ici. Le chat web qui a créé ce lien voit nos échanges : arrêtez si ce n'est pas le vôtre."
  link_unconfirmed: "La personne présente dans le chat web qui a créé ce lien verrait tous nos échanges ici. Si vous l'avez créé vous-même, ouvrez-le ou envoyez-le encore une fois. Si quelqu'un d'autre vous l'a envoyé, ignorez-le."
  link_refused: "Ce lien a déjà été utilisé ou a expiré. Veuillez en demander un nouveau."
  score_request: "Comment cela s’est-il passé ? Répondez par un chiffre de 1 (mauvais) à 5 (excellent)."
  score_taken: "Merci pour votre avis."
  holding: "C'est toujours en cours. Je vous écris ici dès qu'il y a du nouveau."
  reminder: "Êtes-vous toujours là ?"
  undone: "J'ai annulé « {{ label }} »{% if value %} ({{ value }}){% endif %}."
  undo_failed: "Je n'ai pas pu annuler « {{ label }} »{% if value %} ({{ value }}){% endif %}. Notre équipe est prévenue."
  invalid: "Désolé, je ne peux pas accepter cela pour {{ label }}."
  cannot_check: "Désolé, je n'ai pas pu le vérifier pour l'instant."
  nothing_to_choose: "Désolé, il n'y a aucun choix disponible pour le moment."
  yes: "Oui"
  no: "Non"
  skip: "Passer"
  something_else: "Autre chose"

expected:
  text: "une réponse à cette question, de {max_length} caractères au plus"
  name: "un nom"
  address: "une adresse, avec le numéro et la rue"
  integer: "un nombre entier"
  number: "un nombre"
  money: "un montant"
  boolean: "un oui ou un non"
  choice: "l'une de ces options : "
  choices: "une ou plusieurs de ces options : "
  email: "une adresse e-mail, comme nom@example.com"
  phone: "un numéro de téléphone avec l'indicatif du pays"
  url: "une adresse web, comme example.com"
  date: "une date, comme le 14 mars"
  time: "une heure, comme 14h30"
  pattern: "une valeur au format attendu"
  cpf: "un CPF valide"
  cnpj: "un CNPJ valide"
  cep: "un CEP à huit chiffres"
  file: "un fichier joint"
  json: "du JSON de 16 Ko au plus"
  in_currency: " en {currency}"
  from_min: ", à partir de {min}"
  up_to_max: ", jusqu'à {max}"
  from_min_to_max: ", de {min} à {max}"

spellings:
  zéro: zero
  première: premiere
  deuxième: deuxieme
  troisième: troisieme
  quatrième: quatrieme
  cinquième: cinquieme
  sixième: sixieme
  s il vous plaît: svp
  s il te plaît: stp
  aujourd hui: auj, ajd, aujourdhui
  demain: 2main, dem1
  c est: cest
  j ai: jai
  je suis: chuis
  je sais pas: jsp, chépa
  d accord: dac, dacc, daccord
  ok: okay, oké, okey, oki
  oui: ouais, ouai, ouaip, oué, ouep, vi, voui, ui
  non: nan, nope
  merci: mci
  beaucoup: bcp
  bonjour: bjr
  salut: slt
  désolé: dsl
  pourquoi: pk, pq
  peut être: ptet, ptetre
  problème: pb
  rendez vous: rdv
  personnes: pers, pax
  après midi: aprem

consent:
  stop: >-
    désabonner, me désabonner, désinscrire, me désinscrire, désinscription, plus de messages
  stop_or_cancel: arrêt, arrêter, arrête
  start: démarrer, commencer, me réabonner
  courtesy: s'il vous plaît, svp, merci

acts:
  cancel: >-
    annuler, annule, annulez, arrêter, arrête, arrêtez, stop, quitter, abandonner, j'abandonne,
    (laisse|laissez) tomber, (oublie|oubliez), (laisse|laissez) moi tranquille, tant pis, au revoir,
    je [ne] veux (pas|plus) continuer, ça [ne] m'intéresse (pas|plus),
    [je [ne] suis] (pas|plus) (intéressé|intéressée), (terminer|fermer) la conversation
  skip: >-
    passer, passe, passez, passons, sauter, ignorer, suivant, suivante, question suivante,
    (laisser|laissez) vide, je préfère ne pas [le] (dire|répondre|donner|partager),
    je [ne] (veux|souhaite|vais) pas [le] (dire|répondre|donner|partager), sans commentaire,
    ça [ne] (vous|te) regarde pas, c'est (privé|personnel|confidentiel)
  decline: >-
    aucun, aucune, rien, rien (d'autre|à ajouter|à signaler), ras, n/a, sans objet,
    pas (besoin|la peine|nécessaire), je n'en ai (pas|aucun|aucune), j'en ai pas, je n'ai pas,
    nous n'en avons pas, il n'y en a pas, pas (pour l'instant|cette fois)
  back: >-
    retour, revenir, reviens, revenez, [(revenir|retour|reviens)] en arrière, précédent, précédente,
    [(revenir|retour) à (la|l)] (question|étape) précédente
  wait: >-
    (attends|attendez|attendre|patientez|patiente) [un peu], minute,
    [(attends|attendez)] (un|une|#|quelques) [(petit|petite)]
    (instant|instants|moment|minute|minutes|min|seconde|secondes|sec),
    je reviens tout de suite, je veux [bien] (réfléchir|vérifier),
    (laisse|laissez) moi (voir|réfléchir|vérifier|regarder|demander|chercher|le temps),
    je (vais|dois) [y] (voir|réfléchir|vérifier|regarder|demander|chercher|consulter|en
    parler|confirmer avec),
    [il] faut que je (voie|réfléchisse|vérifie|regarde|demande),
    je (réfléchis|vérifie|regarde|me renseigne),
    je (vous|te) (redis|dis ça|tiens au courant|recontacte), je reviens vers (vous|toi), pas encore,
    euh, hmm, hum
  greet: >-
    bonjour, bonsoir, salut, coucou, allô, rebonjour, comment (allez-vous|ça va|vas-tu),
    (vous êtes|tu es) [toujours] là, il y a quelqu'un
  why: >-
    pourquoi, pour quoi faire, pourquoi faire, pour quelle raison, c'est pour quoi [faire],
    à quoi ça sert, pourquoi (vous|tu) [me] (demandez|demandes|voulez|veux),
    pourquoi (demandez|voulez) vous, pourquoi [en] avez-vous besoin [de],
    pourquoi (dois-je|je dois), (c'est|est-ce) [vraiment] (nécessaire|obligatoire)
  repeat: >-
    répéter, répète, répétez, (répéter|répète|répétez) la question, encore une fois, pardon,
    comment, quoi, hein, (je n'ai|j'ai) pas compris [la question], pas compris,
    je [ne] comprends pas [la question], c'est-à-dire, (quelle était|c'était quoi) la question,
    vous disiez, où en étions-nous, me revoilà, reformuler
  person: >-
    (parler|discuter) (à|avec|au) [(un|une|le|la)] [(vrai|vraie)]
    (humain|conseiller|conseillère|agent|opérateur|personne|quelqu'un|responsable|support|être
    humain),
    (passez|passe) moi [(un|une|le)] (humain|conseiller|agent|quelqu'un|responsable)
  resume: >-
    continuer, continue, continuez, continuons, reprendre, reprenons, poursuivre,
    [je suis] (prêt|prête)

words:
  courtesy: >-
    s'il (vous|te) plaît, merci, merci (beaucoup|bien|d'avance), je vous remercie, ah, oh, euh,
    eh bien, ben, bah, bon, alors, donc, monsieur, madame, pardon, désolé, désolée, excusez-moi,
    mdr, lol, haha, bonjour, bonsoir, salut, si [c'est] possible, cordialement, :), :d, ;),
    c'est tout pour aujourd'hui
  harmless: >-
    je, j, nous, on, vous, tu, me, m, moi, il, ce, c, ça, cela, cet, cette, celui, celle, ci, ici,
    y, que, qu, est, sont, suis, sommes, être, sera, serons, seront, serai, serait, serions, va,
    vais, allons, vont, fait, fera, peut, peux, pouvez, pourrait, il y (a|aura), au total, en tout,
    total, juste, seulement, uniquement, environ, à peu près, autour de, dans les, exactement, pile,
    précises, vraiment, aussi, maintenant, je (pense|crois|dirais|suppose), disons,
    moi (compris|comprise|inclus|incluse), bien, très bien, parfait, idéal, idéalement, mieux,
    super, de préférence, préféré, convient, conviendrait, arrange, arrangerait, ira, irait, suffit,
    suffira, semble, jour, date, heure, nombre, numéro, montant, option, choix, formule, offre,
    forfait, plan, nom, adresse, email, e-mail, mail, courriel, téléphone, portable, site, lien,
    code, contact, joindre, appelez, écrivez, commande, compte, taille, faire, mettre, mettez, mets,
    notez, intéressé, intéressée, voici, un, une, c'est, je suis, c'est possible,
    (mon|notre) adresse (est|c'est)
  scheduling: >-
    ils, elles, elle, depuis, à partir (de|du|d), disponible, dispo, libre, table, chambre,
    réservation, rendez-vous, réunion, voyage, séjour, fête, groupe, famille, venir, viens, vient,
    venons, viennent, viendrai, viendra, viendrons, aller, irai, irons, partir, pars, part, partons,
    partirai, départ, voyager, voyageons, rester, reste, restons, [je] (suis|est|es) né,
    né (le|en|un), née, naissance, anniversaire, c'était, passer, visiter, voir, manger, dîner,
    déjeuner, événement, spectacle, vol, livraison
  travel: >-
    voyage, voyager, voyageons, partir, pars, partons, partirai, départ, vol, train, billet,
    billets, hôtel
  duty: dois, devons, il faut que
  outset: >-
    début, commencer, commence, commençons, arriver, arrive, arrivez, arrivons, arrivent, arriverai,
    arrivera, arriverons, arrivée, check in, récupérer, récupère, retrait
  finish: >-
    fin, finir, finit, termine, retour, revenir, reviens, revient, revenons, retourner, retourne,
    retournerai, reviendrons, reviendrai, rentrer, rentre, rentrez, revenez, repartez, rentrons,
    rentrerai, repartir, repars, repart, repartons, check out, rendre, rends, restitution
  owning: j'ai, nous avons, on a, j'utilise, nous utilisons, on utilise, actuellement, en ce moment
  request: >-
    veux, veut, voulons, voudrais, voudrait, voudrions, voulais, aimerais, aimerait, aimerions,
    souhaite, souhaitons, souhaiterais, désire, [(j'ai|nous avons|on a|j'aurais)] besoin,
    il [(me|nous)] (faut|faudrait), préfère, préférons, préférerais, choisis, choisissons, prends,
    prend, prenons, prendrai, prendre, opte pour, (pars|part|partons) sur, réserver, réserve,
    réservez, donnez-moi, cherche, cherchons, compte, prévois, acheter, commander, envoyer, envoyez,
    virer, payer, ajouter, utiliser, utilisez, louer, va pour, que (diriez|pensez) vous de,
    (puis|pourrais) je, (pouvez|pourriez) vous, peut-on
  approval: s'il (vous|te) plaît, (me|nous) (va|convient), (serait|c'est) (bien|parfait)
  because: parce que, car, puisque
  therefore: donc, alors
  pointing_back: ça, ce, c, cela, le, la, l, il, elle
  determiner: le, la, les, l, un, une, des
  possessive: mon, ma, mes, notre, nos, son, sa, ses, votre, vos, ton, ta
  preposition: à, au, aux, en, dans, de, d, du, avec, par, sur, chez, près de, vers, via
  for: pour, pendant
  and: et, &, +
  staff: >-
    [(un|une)] (humain|conseiller|conseillère|agent|opérateur|opératrice|être humain),
    [une] (vraie personne|personne réelle), service (client|clients|clientèle)
  after_staff: >-
    maintenant, tout de suite, ici, vite, urgent, immédiatement, plutôt, serait (mieux|bien|parfait),
    [et] pas un (bot|robot)
  around_acts: >-
    je, j, nous, on, vous, tu, me, moi, ça, cela, ce, cette, le, la, un, une, à, de, juste,
    maintenant, pour l'instant, là, ici, tout, peux, peut, puis, pouvez, pourriez, veux, voudrais,
    aimerais, souhaite, préfère, donnez, en fait, non, ok, oui, attendez, question, étape, vraiment,
    d'abord, information, savoir

  negation: >-
    pas, ne, n, non, jamais, ni, aucun, aucune, sans, au lieu (de|du|d), à la place (de|du),
    plutôt que, sauf, hormis, à part, trop, éviter, déteste, occupé, occupée, pris, prise,
    impossible, indisponible, mauvais, oubliez, oublie, (veux|veut|peux|peut|voulons) plus,
    je [ne] (veux|peux) pas, ça [ne] [me] (va|convient|marche) pas, surtout pas
  condition: >-
    si, s'il, s'ils, (seulement|sauf|uniquement) si, à condition, à moins, pourvu que, tant que,
    dès que, du moment que, une fois que, selon, dépend, au cas où, en cas de, sous réserve, sinon
  contrast: mais, cependant, pourtant, toutefois, par contre, en revanche, bien que, sauf que
  until: jusqu'à, jusqu'au, d'ici
  bound: >-
    (plus|moins) (de|d|que), au (moins|plus), au-dessus de, (en dessous|au-dessous) de,
    [au] (maximum|minimum), max, mini, jusqu'à #, entre, avant, après, d'ici, au plus (tard|tôt), <,
    >, ou (plus|moins|avant|après), et quelques
  doubt: >-
    ou, ou (plus|moins|avant|après), et quelques, soit, peut-être, probablement, sans doute,
    éventuellement, presque, jusqu'(à|au), autre, différent, contraire, chaque, chacun,
    par (personne|jour|nuit|semaine|mois|an), tous les, toutes les, fois, double, triple, déjà,
    avais, avions, d'abord, encore, blague, plaisante, (je dois|nous devons|on doit), mouais,
    (j'ai|nous avons|on a) [(un|une)]
    (rendez-vous|réunion|voyage|fête|dîner|déjeuner|événement|vol|anniversaire),
    je suis (en|chez|au), à (demain|bientôt|plus), c'est ça oui, week-end, weekend, veille,
    lendemain
  unsure: >-
    [je [ne]] sais pas [(trop|encore)],
    [je [ne] suis] pas [(très|trop)] (sûr|sûre|certain|certaine), aucune idée, peut-être, ça dépend,
    j'hésite, peu importe, ça m'est égal, comme vous voulez, bof, on verra, à voir,
    je [ne] me souviens (pas|plus)

  change: >-
    en fait, finalement, plutôt, je (voulais|veux) dire, j'ai dit, changer, change, changez,
    j'ai changé d'avis, modifier, modifiez, remplacez, décaler, décalez, corriger, corrigez,
    correction, rectification, tout compte fait, réflexion faite, oups, je me suis (trompé|trompée),
    attendez, attends, pardon, désolé, désolée
  replace: je voulais dire, (mettez|mets) plutôt, (changez|change) (ça|le|la), ça devrait être
  # Without its accent "où" is "ou".
  around_changes: je préfère, disons, mettons, c'est, ce sera
  open_question: >-
    quoi, quel, quelle, quels, quelles, lequel, laquelle, combien, comment, pourquoi, qui, quand,
    qu'est-ce, c'est (quoi|combien|quand|où), ça coûte combien, à quelle heure,
    où (est|sont|se|puis|êtes), que (comprend|contient|signifie|veut),
    pouvez-vous (me dire|m'expliquer), dites-moi, (je voudrais|j'aimerais) savoir
  closed_question: >-
    est-ce, est, sont, avez, as, êtes, y a-t-il, faut, dois, acceptez, faites, vous avez, c'est
  pronoun: je, j, nous, on, vous, tu, il, elle, ils, elles

  yes: >-
    oui, o, mais (oui|si|bien sûr), bien sûr [que oui], bien entendu, évidemment, absolument,
    tout à fait, certainement, exactement, exact, correct, effectivement, en effet, parfait,
    [je] confirme, confirmé, confirmez, [je] valide, validé, j'accepte, j'approuve,
    [je suis] d'accord, entendu, affirmatif, excellent, génial, impeccable, nickel, carrément,
    volontiers, avec plaisir, je veux bien, allez-y, vas-y, allons-y, c'est parti, faites-le,
    pourquoi pas, (pas de|aucun|sans) (problème|souci|soucis), ça (marche|roule), marché conclu,
    c'est [bien] (ça|cela),
    (c'est|tout est|ça me semble|ça me paraît|ça a l'air) [(très|tout à fait)]
    (bon|bien|correct|exact|parfait|ok|vrai|juste),
    (ça|cela) (me|nous) (va|convient), (ce|ça) serait (parfait|bien|super),
    c'est ce que je (veux|voulais)
  yes_or_if: si
  okay: ok, bien, très bien, super, cool, top, ça va, voilà
  content: >-
    ça va, ça ira, c'est bon merci, (c'est|ça va) (bon|bien) comme ça, tout va bien
  musing: ah, oh, euh, hum, ben, bah, bon, donc, mdr, lol, haha, je vois
  after_yes: >-
    je, j, nous, on, vous, le, la, les, l, ça, et, mon, ma, pour (moi|nous), suis, j'en ai, veux,
    voudrais, pouvez, prends, réserver, réservez, envoyer, envoyez, faire, maintenant,
    tout de suite, tout, vraiment, parfaitement, totalement, réservation, commande, continuer,
    continuez, je (pense|crois) que
  no: >-
    non, négatif, jamais, faux, incorrect,
    pas (encore|du tout|vraiment|question|exactement|tout à fait|maintenant|pour moi|ça),
    (absolument|certainement|sûrement|surtout) pas, bien sûr que non, mais non, hors de question,
    je (refuse|préfère pas), je [ne] (pense|crois|veux|confirme|peux) pas,
    [je [ne] suis] pas d'accord, c'est (faux|incorrect),
    (ce n'est|c'est) pas (ça|bon|correct|exact|vrai), ça [ne] [me] (va|convient|marche) pas,
    pas (besoin|la peine), sans façon
  minding: (vous|te) dérange
  confirmation: confirmer, confirmez, confirme, correct, correcte, exact, exacte, bien ça

  one: un, une, un seul, une seule
  zero: aucun, aucune, je n'en ai pas, il n'y en a pas
  minus: moins
  ordinal_ending: er, re, ere, e, eme, ieme, nd, nde
  percent: pour cent, pourcent, pourcentage
  cents: centime, centimes, cts
  more: de plus, en plus, supplémentaire, supplémentaires, ajoutez, ajoute, rajoutez, augmentez de
  fewer: de moins, en moins, enlevez, enlève, retirez, (réduisez|baissez) de
  how_many: combien (de|d), nombre (de|d), combien (êtes|serez) vous, pour combien
  how_much: montant, budget, prix, coût, somme
  per_person: >-
    place, places, siège, sièges, billet, billets, ticket, tickets, entrées, licence, licences,
    couvert, couverts
  people: >-
    personne, personnes, d'entre nous, invité, invités, convives, participant, participants,
    passager, passagers, voyageur, voyageurs, utilisateur, utilisateurs, employés, salariés,
    collaborateurs, membres
  age_group: >-
    adulte, adultes, enfant, enfants, bébé, bébés, ado, ados, adolescent, adolescents, senior,
    seniors, homme, hommes, femme, femmes, garçon, garçons, fille, filles, étudiants
  relative: >-
    femme, mari, épouse, époux, conjoint, conjointe, compagnon, compagne, copain, copine, fiancé,
    fiancée, ami, amie, collègue, patron, client, associé, mère, maman, père, papa, fils, fille,
    frère, sœur, soeur, cousin, cousine, oncle, tante, neveu, nièce, grand-mère, grand-père,
    belle-mère, beau-père, invité, enfant, bébé, autre personne
  companions: >-
    amis, amies, copains, copines, potes, collègues, clients, autres, autres personnes, frères,
    sœurs, soeurs, cousins, cousines, proches, petits-enfants, neveux, nièces, famille
  pair: couple, couples, parents, beaux-parents
  group: équipe, famille, groupe, entreprise, société, organisation, classe
  self: moi, je, moi-même
  alone: >-
    (juste|seulement|que|rien que) [pour] moi, moi (seul|seule|seulement),
    [(tout|toute)] (seul|seule), personne d'autre
  with: avec, accompagné de, accompagnée de, plus

  option: option, numéro, choix, n °, "#"
  all: tous, toutes, tout, les deux, les trois, (tous|toutes) les (deux|trois|options)
  both: les deux, (tous|toutes) les deux
  except: sauf, excepté, hormis, à part, mais pas

  link: de, d, du, le, en
  day_number: le, du, au
  this: ce, cet, cette, prochain, prochaine, qui vient
  next: prochain, prochaine, suivant, suivante, qui vient
  last: dernier, dernière, passé, passée, précédent, précédente
  in: dans
  ago: il y a
  before: avant
  after: après
  starting: à (partir|compter) (de|du|d)
  earlier: plus tôt
  later: plus tard
  at: vers, @
  clock: h, heure, heures
  plus_minutes: et
  minus_minutes: moins [le]

  name: nom, prénom, appelez-vous, vous appelez, t'appelles
  your_name: (votre|ton) (nom|prénom), appelez-vous, vous appelez, t'appelles, quel nom
  my_name_is: >-
    [(mon|le)] (nom|prénom) [(complet|de famille)] (est|c'est), nom :, je m'appelle,
    je me (nomme|prénomme), (appelez|appelle) moi, on m'appelle, au nom (de|d), moi c'est
  i_am: je suis, c'est, ici
  is_my_name: à l'appareil, est mon nom
  name_particle: de, du, des, d, le, la, van, von, ben, el, al, saint, m, mme, mlle, dr, me
  my_address_is: >-
    [(mon|notre|l)] adresse [de (livraison|facturation)] (est|c'est) [le], adresse :,
    (j'habite|nous habitons|on habite|je vis) [(au|à)], (je suis|nous sommes|c'est) au,
    (livrez|livrer|envoyez|envoyer) [le] (au|à), au
  street: >-
    rue, avenue, av, boulevard, bd, place, allée, impasse, chemin, route, quai, cours, passage,
    square, faubourg, esplanade, promenade, voie, rond-point, lieu-dit, bp

tables:
  scales:
    12: douzaine, douzaines
    1000: mille, k
    1000000: million, millions
    1000000000: milliard, milliards
  money_scales:
    1000000: m
  fractions:
    1/2: demi, demie
    1/4: quart, quarts
  currencies:
    EUR: euro, euros, balles
    USD CAD AUD NZD: dollar, dollars
    USD: dollars américains
    CAD: dollars canadiens
    GBP: livres sterling
    CHF XOF XAF: franc, francs
    CHF: francs suisses
    MAD: dirham, dirhams
    JPY: yen, yens
  positions:
    1: du haut
    2: second, seconde
    -1: dernier, dernière, du bas
    -2: avant-dernier, avant-dernière
  days:
    -2: avant-hier
    -1: hier
    0: aujourd'hui, ce (matin|soir), (cet|cette) après-midi, maintenant
    1: demain
    2: après-demain
  weekdays:
    0: lun
    2: mer
    3: jeu
    4: ven
    5: sam
    6: dim
  feasts:
    01-01: jour de l'an, nouvel an
    01-06: épiphanie
    02-02: chandeleur
    02-14: saint-valentin
    06-21: fête de la musique
    10-31: halloween
    11-01: toussaint
    11-23/4: black friday
    12-24: (réveillon|veille) de noël
    12-25: "[jour de] noël"
    12-31: saint-sylvestre, réveillon du (nouvel an|jour de l'an)
    -47: mardi gras
    -7: dimanche des rameaux
    -2: vendredi saint
    0: "[dimanche de] pâques"
    1: lundi de pâques
    39: "[jeudi de l] ascension"
    49: "[dimanche de] pentecôte"
    50: lundi de pentecôte
  units:
    seconds: secondes
    minutes: minute, minutes, min, mn
    hours: heure, heures, h
    days: jour, jours, nuit, nuits, nuitée, nuitées
    weeks: semaine, semaines
    months: mois
    years: an, ans, année, années
  implied_units:
    years: âge
    days: séjour
  periods:
    morning: "[(du|le|ce|au)] matin, du mat, (dans la|en) matinée"
    afternoon: "[(de l|dans l|l|cet|cette)] après-midi"
    evening: "[(du|le|ce|au)] soir, (dans la|en) soirée"
    night: (de la|dans la|cette) nuit
  hours:
    0: minuit
    12: midi

mail:
  forward: tr
  away: réponse automatique, absence du bureau
  on_date: le
  wrote: a écrit
  from: de
  subject: objet, sujet
  greeting: bonjour, bonsoir, salut
  closing: >-
    cordialement, bien cordialement, bien à vous, salutations, meilleures salutations, cdt, merci,
    merci beaucoup, merci d'avance, bonne journée
  sent_from: >-
    envoyé de, envoyé depuis, envoyé à partir de, obtenir outlook pour, télécharger outlook pour
  further: ci-dessous, plus bas, dans le texte, mes coordonnées, mon numéro, mon adresse
  confidential: confidentiel, confidentiels, confidentielle, confidentielles
  addressee: destinataire, destinataires, par erreur
  outside: e-mail externe, courriel externe, expéditeur externe
  gateway: >-
    provient de l'extérieur de l'organisation,
    pas souvent d'e-mail à partir de, pas souvent de courriers de la part de,
    absence de virus dans ce courrier
