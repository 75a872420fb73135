//! Interest, refusal, delay, referral and questions.

use crate::reply::words::Phrases;

/// Plain interest, or a wish to meet.
pub static INTERESTED: Phrases = Phrases::new(
    "interested, lets talk|chat|meet|speak|connect|discuss|schedule|book|arrange, lets set up, \
    lets do it|this, lets find a time, lets have|do a call|chat|demo|meeting, \
    happy|glad|keen|love|like to talk|chat|meet|speak|connect|discuss, \
    happy|glad|keen|love|like to have|schedule|book|arrange|set|see|take|jump|hop .. call|chat|\
    demo|meeting, keen|love|like to hear|learn|know|see more, \
    love|like a demo|call|meeting|trial, open to a call|chat|demo|meeting, \
    send me|over? an|a|your calendar? invite, send me|over? a|your calendar link, book me in, \
    can|could|shall we book|schedule|arrange|set|have up? a call|demo|meeting|chat, \
    count me|us in, \
    interessiert, haben|habe grosses? interesse, lassen sie uns .. sprechen|telefonieren|reden, \
    gerne|gern einen termin, interesse, interessee, interesses, minteresse, appelez moi, \
    me|nos interesa, interesado, interesada, interesados, hablemos, interessato, interessata, \
    interessati, mi|ci interessa, tenho|temos interesse, geinteresseerd, heb|hebben interesse, \
    interesseret, interesserede, interessert, intresserad, intresserade, lad os tage|modes|tale, \
    zainteresowany, zainteresowana, zainteresowani",
);

pub static WARM: Phrases = Phrases::new(
    "sounds|looks very|really? good|great|interesting|promising|useful|perfect, tell me more, \
    yes please, would be useful|great|helpful, \
    klingt|klinkt sehr|heel? interessant|gut|goed|spannend, rufen sie mich .. an, \
    lyder interessant|spaendende|godt, later intressant|bra, suena bien|interesante",
);

pub static INTEREST_FILLERS: Phrases = Phrases::new(
    "#, pm, yes, yeah, yep, sure, ok, okay, great, absolutely, hi, thanks, please, i, im, id, we, \
    wed, am, are, would, be, very, really, definitely, certainly, quite, that, this, it, in, a, \
    an, the, for, to, about, on, at, call, quick, short, chat, meeting, demo, trial, pilot, \
    hearing, learning, seeing, more, further, next, week, tomorrow, sometime, soon, time, \
    morning, afternoon, monday, tuesday, wednesday, thursday, friday, can|could you, with you, \
    can|could|shall we talk|chat|speak, \
    your product|offer|solution, ja, gerne, gern, ich, bin, wir, sind, sehr, das, daran, \
    nachste woche, oui, je, suis, nous, sommes, tres, ca, cela, lundi, mardi, mercredi, jeudi, \
    vendredi, beaucoup, si, mucho, muy, estoy, estamos, el, lunes, martes, miercoles, jueves, \
    viernes, sono, siamo, molto, sim, ik, ben, wij, zijn, zeker, dat, jeg, vi, er, meget, det, \
    tak, jag, ar",
);

pub static ABOUT: Phrases = Phrases::new("about|in the|your|this");

pub static POLITE_CONDITIONS: Phrases = Phrases::new(
    "if that|this|it works|suits|helps, if you are|have free|available|time, \
    if youre free|available, if possible|convenient, when are|is|would|works|suits|can|could, \
    when you have|can",
);

pub static MEETING: Phrases = Phrases::new(
    "call, meet, meeting, demo, calendar, invite, slot*, available, availability, free, schedule, \
    week, tomorrow, monday, tuesday, wednesday, thursday, friday, termin*, woche, montag, \
    dienstag, mittwoch, donnerstag, freitag, semaine, rendez, disponible*, semana, llamada, \
    reunion, afspraak, mode, uge",
);

pub static NEGATIONS: Phrases = Phrases::new(
    "no, not, never, nobody, none, nothing, neither, nope, nah, dont, doesnt, didnt, cant, \
    cannot, wont, isnt, arent, wasnt, wouldnt, shouldnt, hardly, zero, nicht, nichts, nie, kein, \
    keine, keinen, nein, ne, pas, non, jamais, aucun*, nunca, nada, nao, niet, geen, nee, nooit, \
    ikke, inte, nej, nei, aldrig, ingen, inga",
);

pub static CONDITIONS: Phrases = Phrases::new(
    "if, unless, until, when, whenever, before, after, otherwise, in case, should you|we|i, wenn, \
    falls, sofern, sonst, sauf, sinon, si vous|usted|no, hvis, indien, tenzij, jesli",
);

pub static RESERVATIONS: Phrases = Phrases::new(
    "but, however, though, although, unfortunately, sadly, sorry, already, maybe, perhaps, later, \
    once, was, were, pass, decline, instead, competitor*, elsewhere, sell, selling, all set, \
    our own|product*|service*, aber, leider, bereits, mais, malheureusement, pero, ma, maar, \
    helaas, men, desvaerre, tyvarr",
);

/// Sarcasm, a double negative or a puzzled stranger.
pub static DOUBTS: Phrases = Phrases::new(
    "kidding, joking, sarcas*, lol, haha*, not that, not saying, just what i, another sales|cold, \
    yeah right, as if, who is this, who are you, do i|we know you, someone else, how many times, \
    what part of, why .. me|us",
);

pub static NOT_INTERESTED: Phrases = Phrases::new(
    "not|arent|isnt really|at|currently? all? interested, no longer interested, \
    no interest|need|thanks|requirement, not of interest, no thank you, not|isnt for us|me, \
    not|isnt a|the good|right|great? fit|match, not|isnt relevant, \
    well|ill|will|to pass|decline, were|are good|covered|sorted, \
    dont|not need this|it|that, not looking, not|isnt something we, happy with our|what, \
    already have|use a|an|one|another, \
    kein|keinen|keinerlei interesse|bedarf, nicht interessiert|interessant|relevant, nein danke, \
    pas interesse*, interesse pas, minteresse pas, non merci, pas besoin, no me|nos interesa, \
    no estoy|estamos interesad*, no gracias, non sono|siamo interessat*, non ci|mi interessa, \
    no grazie, nao tenho|temos interesse, geen interesse|belangstelling|behoefte, \
    niet geinteresseerd, nee bedankt, ikke interesse*|relevant, ingen interesse, \
    nej|nei tak|tack|takk, ellers tak, inte intressera*, nie jestem|jestesmy zainteresowan*",
);

/// What a plain refusal gives as its reason.
pub static REASONS: Phrases = Phrases::new(
    "we, were, weve, our, happy, already, budget, contract, supplier, vendor, provider, house, \
    sorry, afraid, unfortunately, honest*, wir, unser*, bereits, leider, nous, notre, deja, \
    desole*, tenemos, nuestro, ya, abbiamo, temos, wij, onze, helaas, vi, vores, allerede, mamy",
);

pub static NOT_NOW: Phrases = Phrases::new(
    "not right|just? now, not at the|this moment|time, not this quarter|year|month, \
    not|isnt the|a right|good|best|great time|moment, not a priority, bad|wrong timing|time, \
    timing is|isnt off|bad|wrong|not|right, for now, too early|soon, no budget until|this, \
    im moment nicht, derzeit|aktuell|momentan|zurzeit nicht|kein*, pas pour le moment, \
    pas maintenant, pas le bon moment, ahora no, por ahora, non ora|adesso, agora nao, nu niet, \
    ikke lige nu, ikke na, inte just nu, nie teraz",
);

/// An invitation to write again.
pub static LATER: Phrases = Phrases::new(
    "maybe|perhaps later, next quarter|year|spring|summer|autumn|fall, later this|in year|the, \
    in a? few|couple|two|three|six|2|3|6 of? months, in|after q1|q2|q3|q4, circle|check back, \
    revisit, try|ask me|us? again, ping|try|contact me|us in|after|around, \
    reach out again|in|after, get|come back to me|us in|after, back in touch in|after, \
    touch base in|after, follow up in|after|then, nachstes|nachsten jahr|quartal, \
    melden sie sich .. wieder, spater, recontactez, recontacter, revenez vers, plus tard, \
    lannee prochaine, mas adelante, proximo ano|trimestre, piu avanti, volgend jaar|kwartaal, \
    naeste|neste|nasta ar|kvartal, vend tilbage",
);

pub static REFERRAL: Phrases = Phrases::new(
    "not the right|best|correct person|contact, wrong person|department, \
    right|best person is|would|for|to, you should|could talk|speak|contact|ask|try|reach, \
    better off talking|speaking, youll|youd want|need to talk|speak, dont deal with, \
    dont handle this|that, talk|speak|reach out? to|with my|our colleague|head|manager, \
    please speak|talk to|with, not|isnt my area|department|remit|decision, \
    contact my|our .. colleague|manager|team|buyer|director, forwarded|forwarding|passed|passing this|your|it, \
    looping|looped|copying|copied in|here, ccd, cced, ccing, handles|owns this|that|these, \
    is responsible for, is in charge of, wenden sie sich, weitergeleitet, zustandig, \
    pas la bonne personne, mon|ma collegue, la persona indicada|adecuada, \
    mi companero|companera|colega, mio|mia collega, mijn collega, doorgestuurd, min kollega, \
    videresendt",
);

pub static QUESTION_WORDS: Phrases = Phrases::new(
    "quick|one|a question, what, whats, how, who, why, where, when, which, do, does, did, is, \
    are, can, could, will, would, have, has, any, was, wie, wer, wo, welche*, wann, gibt, haben, \
    konnen, kann, ist, funktioniert, quel*, combien, comment, pouvez, avez, est ce, que, cuanto, \
    cuantos, como, cual, tienen, pueden, funciona, quanto, quale, quali, come, qual, wat, hoe, \
    welke, kunt, kan, werkt, hvad, hva, hvordan, hvor, hvilke*, vad, hur, ile, jak, czy",
);

pub static COURTESIES: Phrases = Phrases::new(
    "thanks, thx, cheers, appreciate*, regards, thank you, good luck, best of luck, all the best, \
    have a good|great|nice day|week|one, danke, dank, merci, bonne journee|continuation, \
    gracias, grazie, obrigado, obrigada, bedankt, tak, takk, tack, dziekuje",
);

pub static COURTESY_FILLERS: Phrases = Phrases::new(
    "i, we, it, the, for, your, you, so, very, much, many, anyway, though, note, email, message, \
    offer, info, with, reaching out, getting in touch, thinking of me|us, following up, vielen, \
    fur, ihre, ihr, nachricht, anfrage, angebot, pour, votre, beaucoup, proposition, muchas, \
    por, su, mensaje, voor, uw, bericht, din, henvendelse",
);
