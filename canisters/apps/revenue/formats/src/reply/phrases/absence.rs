//! Absences, and what must not be taken for one.

use crate::reply::words::Phrases;

pub static RESPONDER_SUBJECTS: Phrases = Phrases::new(
    "automatic|automated|auto reply|response, autoreply, autoresponse, ooo, out of the? office, \
    away from the? office, vacation|holiday|absence reply|notice|response, automatische antwort, \
    abwesen*, reponse automatique, absent, absente, absence, \
    respuesta|risposta|resposta automatica, fuera de la oficina, fuori ufficio|sede, \
    automatisch antwoord, afwezig*, autosvar, automatisk|automatiskt svar, fravaer*, franvar*, \
    odpowiedz automatyczna, automatyczna odpowiedz",
);

pub static BOUNCE_SUBJECTS: Phrases = Phrases::new(
    "undeliver*, mail delivery, delivery failed|failure|status|delayed, returned mail, \
    failure notice, unzustellbar, non remis, no se puede entregar, non recapitabile, \
    onbestelbaar",
);

pub static ABSENT: Phrases = Phrases::new(
    "out of the? office, ooo, away from, \
    am|im|is|be|currently away|out|off|travelling|traveling|absent|unavailable, \
    away|travelling|traveling|off|out until|till|through, \
    on .. leave|vacation|holiday|holidays|sabbatical|pto, business trip, \
    office|offices is|are|will be? closed, we are closed, not in the? office, \
    at|attending a conference, back in the? office, im|am|be back, \
    back on|monday|tuesday|wednesday|thursday|friday|tomorrow, i will? return, returning on|to, \
    return until, \
    nicht im buro|buero|haus|hause, ausser haus, abwesen*, urlaub, elternzeit, mutterschutz, \
    dienstreise, geschaftsreise, betriebsferien, nicht erreichbar, wieder da|erreichbar|zuruck, \
    wieder im|fur, bin .. zuruck, \
    absent, absente, absence, conge, conges, vacances, deplacement, de retour, \
    fuera de la? oficina, ausente, vacaciones, de vuelta|permiso, fuori ufficio|sede, assente, \
    ferie, congedo, fora do escritorio, ferias, afwezig*, vakantie, verlof, zwangerschapsverlof, \
    niet aanwezig|bereikbaar, weer aanwezig|bereikbaar|terug, ikke|inte pa kontoret, \
    ude|ute af|av kontoret, vaek|borte fra, barsel*, bortrest, fravaer*, semester, \
    foraldraledig, permisjon, tilbage, tilbake, tillbaka, urlop*, nieobecn*, poza biurem",
);

/// What responders say, and people who type an answer do not.
pub static FORMULAS: Phrases = Phrases::new(
    "automatic|automated|auto reply|response|message, \
    limited|no|intermittent|without|have|little .. access|connectivity, \
    urgent|immediate matters|assistance|enquiries|inquiries|requests|issues|queries|help, \
    if .. urgent, anything urgent, in my absence, upon|on|after my return, \
    not be forwarded|read|monitored|checking, automatische antwort|nachricht, \
    dringenden fallen|angelegenheiten, nicht weitergeleitet, nach meiner ruckkehr, cas durgence, \
    demande urgente, mon retour, acces limite, asuntos|temas urgentes, caso de urgencia, \
    mi regreso|vuelta, acceso limitado, urgenze, mio rientro, assuntos urgentes, \
    dringende zaken|vragen, spoed*, beperkt toegang, hastende, hastesager, bradskande, pilnych",
);

/// What else an absence notice speaks of.
pub static ROUTINE: Phrases = Phrases::new(
    "thank*, urgent*, contact, reach, call, reply, replies, respond*, response*, answer*, \
    return*, back, access, delay*, assist*, help, support, colleague*, team, meantime, \
    meanwhile, emergenc*, patience, understanding, apolog*, until, office, checking, check, \
    read, reading, forward*, cover*, possible, otherwise, time, period, regards, monday, \
    tuesday, wednesday, thursday, friday, january, february, march, april, may, june, july, \
    august, september, october, november, december, inclusive, reopen*, wait, slow*, soon, \
    phone, mobile, tel, @, www, your email|message, in touch, # #, happy, merry, can wait, \
    dank*, dringend*, wenden, vertret*, kolleg*, erreich*, beantwort*, bearbeit*, gelesen, lese, \
    zugriff, zuruck, ruckkehr, melde, verstandnis, grusse*, gruss, geehrte*, herren, bis, \
    wieder, ihre nachricht|email|mail, \
    merci, urgence, contacter, contactez, joindre, adresser, repondrai, retour, collegue, \
    cordialement, jusquau, acces, gracias, contacte, contactar, escriba, llame, respondere, \
    regreso, volvere, hasta, acceso, saludo*, grazie, contattare, rispondero, rientro, accesso, \
    saluti, obrigad*, responderei, retorno, ate, \
    bedankt, dringende, bereik*, beantwoord*, terug, collega, groet*, gelezen, tak, takk, tack, \
    kontakt*, svarer, svarar, besvar*, haster, hilsen, halsningar, laeser, leser, laser, \
    dziekuje, odpowiem, powrocie, wracam, pozdrawiam",
);

pub static UNREACHABLE: Phrases = Phrases::new(
    "access, connectivity, read, reading, check*, monitor*, forwarded, respond*, reply*, answer*, \
    available, reachable, office, working, wait, urgent, hesitate, back, until, buro, buero, \
    haus, hause, erreichbar, gelesen, lese, weitergeleitet, bearbeit*, beantwort*, zugriff, \
    zugang, acces, repondre, consulter, hesitez, joignable, disponible, transfere*, acceso, \
    responder, leer, dude, accesso, rispondere, acesso, aanwezig, bereikbaar, gelezen, lees, \
    doorgestuurd, toegang, beantwoord*, kontoret, laeser, leser, laser, laest, besvar*, \
    videresend*, adgang, dostep*",
);

/// A person who is away, and answers all the same.
pub static CONVERSATION: Phrases = Phrases::new(
    "ping|remind|try|email|write|call me, reach out again, lets, take|have a look, look at|into, \
    sorry for the late|slow|delayed, but, aber, mais, pero, maar",
);

pub static OPINIONS: Phrases = Phrases::new(
    "cold, ignored, sales|marketing emails|pitches|approaches|offers, your note|idea, \
    we can|could|should talk|speak|discuss|meet, pursue, now or, interest*, relevant, supplier*, \
    vendor*, provider*, competitor*, budget*, pricing, price*, demo, proposal, pitch*, already, \
    your offer|product|tool|solution|service, send me, we use, not|dont need|want|buy*|looking, \
    anbieter, angebot, bedarf, bereits, fournisseur*, prestataire, deja, proveedor*, \
    leverancier*, leverandor*",
);

/// The person has left, or the address has changed.
pub static GONE: Phrases = Phrases::new(
    "no longer, not .. anymore, \
    has|have|ive|had since|now|recently? left|moved|retired|resigned|departed|changed|joined, \
    left the|us|our, leaving, last working? day, retire*, resign*, deceased, successor, \
    permanently, indefinitely, discontinued, deactivated, decommissioned, disabled, inactive, \
    unmonitored, acquired, ceased, former, formerly, passed away, moved on, moving on, \
    not|wont be? returning, not|wont be back, not return to|after, not coming back, \
    new email? address|email|role|position|job|employer|chapter|adventure*, update your, \
    change of, mailbox|account|address|inbox .. closed|closing|shut, is not monitored, \
    not in use, taken over, further notice, from now on, going forward, in future, \
    future correspondence|enquiries|inquiries, garden|gardening leave, closed down, \
    nicht mehr|langer, verlassen, ausgeschieden, ruhestand, nachfolger*, verstorben, geandert, \
    kunftig*, zukunftig*, deaktiviert, neue email? adresse|emailadresse, ne|nest|nai .. plus, \
    quitte*, retraite, desormais, definitivement, nouvelle adresse, ya no, dejado, jubil*, \
    nueva direccion, nuevo correo, non .. piu, lasciato, nuovo indirizzo, nao .. mais, ja nao, \
    niet meer|langer, uit dienst, pensioen, vertrokken, nieuwe|nieuw emailadres|adres|mailadres, \
    ikke|inte .. laengere|lenger|langre, fratradt, stoppet, sluttet, slutat, forladt, pension, \
    ny|nye mailadresse|adresse|adress, juz nie, nie pracuj*",
);

/// A bounce, a help desk, or a filter that wants an answer.
pub static MACHINES: Phrases = Phrases::new(
    "undeliver*, ticket*, quota, captcha, quarantin*, smtp, not|couldnt|wasnt be? delivered, \
    delivery .. failed|failure|delayed, mailbox is? full|unavailable, \
    address|user|recipient not|unknown|rejected, case|request|reference|incident number|id|no, \
    request|case|enquiry|inquiry .. received|logged|created|opened, \
    received your request|enquiry|inquiry, above this line, verify|confirm that? you|your, \
    unzustellbar, ticketnummer, vorgangsnummer, nicht zugestellt, numero de dossier|caso, \
    sagsnummer",
);
