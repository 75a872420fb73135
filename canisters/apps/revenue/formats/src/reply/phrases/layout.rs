//! The parts of a mail around its message.

use crate::reply::words::Phrases;

pub static GREETINGS: Phrases = Phrases::new(
    "hi|hello|hey|dear|greetings|morning there|all|team?, good morning|afternoon|evening|day, \
    dear sir or? madam, hallo, moin, servus, liebe, lieber, guten tag|morgen|abend, \
    sehr geehrte|geehrter, sehr geehrte damen und herren, bonjour, bonsoir, salut, cher, chere, \
    madame, monsieur, hola, estimado, estimada, buenos|buenas dias|tardes, ciao, buongiorno, \
    salve, gentile, ola, prezado, prezada, bom dia, boa tarde, beste, hoi, geachte, goedemorgen, \
    goedemiddag, hej, hei, hejsan, kaere, dzien dobry, witam, czesc",
);

pub static CLOSINGS: Phrases = Phrases::new(
    "best, regards, sincerely, cheers, thanks, br, rgds, \
    best|kind|warm|many regards|wishes|thanks, yours sincerely|faithfully|truly, all the best, \
    thank you, mit freundlichen grussen, viele|beste|freundliche|liebe grusse, gruss, mfg, vg, \
    lg, cordialement, bien cordialement, bien a vous, saludos, atentamente, un saludo, \
    cordiali|distinti saluti, atenciosamente, cumprimentos, met vriendelijke groet|groeten, \
    groet, groeten, med venlig|vennlig|vanlig|vanliga hilsen|halsning*, venlig hilsen, mvh, \
    pozdrawiam",
);

pub static POSTSCRIPTS: Phrases = Phrases::new("ps, pps, nb, btw, p s, by the way, one more thing");

pub static SENT_FROM: Phrases = Phrases::new(
    "sent from|via|with, get outlook for, von meinem, gesendet von|mit, envoye de|depuis, \
    enviado desde|do, inviato da, verzonden|verstuurd vanaf|met, sendt fra, skickat fran",
);

pub static DISCLAIMERS: Phrases = Phrases::new(
    "email|emails|message|mail|information|attachments|it|contents|communication|contain|\
    contains .. confidential|privileged, confidentiality notice|note, addressee*, disclaimer, \
    viruses, intended recipient*|solely|only, received|reached .. error|mistake, \
    message|email is private, notify|tell|inform the sender, \
    delete it|this from|and|immediately, strictly prohibited, unauthorised, unauthorized, \
    registered in|office, before printing, privacy notice|policy|statement, vertraulich*, \
    irrtumlich, unbefugte*, adressat, informieren sie .. absender, confidentiel*, destinataire*, \
    par erreur, confidencial*, destinatario*, por error, riservat*, vertrouwelijk*, \
    geadresseerde, fortrolig*",
);

/// What a gateway writes above a mail.
pub static BANNERS: Phrases = Phrases::new(
    "originated|came|comes|sent|is from outside|an external? of? the|your|our|source|sender, \
    originated|came|comes from outside, external email|sender|message|mail|source, \
    caution|warning external, dont|not often get email from, learn why this is important, \
    not|dont click .. links|link|attachments, \
    care|careful|caution with|when links|opening|clicking|attachments, first time sender, \
    externe|externen email|mail|absender|nachricht|afzender, von ausserhalb, erhalten nicht oft, \
    klicken sie nicht, expediteur|email|courriel|message|mail externe, provient de lexterieur, \
    ne cliquez pas, correo|remitente externo, fuera de la organizacion, \
    email|mittente esterna|esterno, van buiten de|onze, \
    ekstern|extern mail|afsender|avsandare|epost",
);

pub static BANNER_TAGS: Phrases =
    Phrases::new("external, extern, externe, ext, caution, warning, attention, achtung, vorsicht");

pub static BANNER_ADVICE: Phrases = Phrases::new(
    "link*, attachment*, sender, safe, phishing, suspicious, caution, anhang*, absender, liens, \
    expediteur, enlaces, remitente, bijlagen, afzender",
);

pub static FIRST_PERSON: Phrases =
    Phrases::new("i, im, me, my, ich, mich, mir, meine, je, moi, mes, mis, ik, mij, jeg, mig");

/// The opt-out lines of our letters, for a quote of one that we do not have.
pub static OUR_FOOTER: Phrases =
    Phrases::new("reply|sie|responda|repondez|antwoord|svar unsubscribe");

/// What a mail program puts for the rest of a quote.
pub static CLIPPED: Phrases = Phrases::new(
    "message clipped|truncated view? entire? message?, quoted text hidden, show|hide quoted text, \
    snip",
);

pub static WROTE: Phrases = Phrases::new(
    "wrote, schrieb, escribio, escreveu, schreef, skrev, napisal*, a ecrit, ha scritto",
);

pub static FROM: Phrases = Phrases::new("from, von, de, da, van, fra, fran, od");

pub static QUOTE_HEADINGS: Phrases = Phrases::new(
    "original|forwarded message, begin forwarded message, \
    ursprungliche|weitergeleitete nachricht, message dorigine|transfere, mensaje original, \
    oorspronkelijk bericht, oprindelig meddelelse",
);

pub static REPLY_PREFIXES: Phrases = Phrases::new("re, aw, sv, antw, odp");

pub static FORWARD_PREFIXES: Phrases = Phrases::new("fw, fwd, wg, tr, rv, vs");

/// Words that begin a line, so they tell where a break was lost.
pub static LINE_OPENERS: Phrases = Phrases::new(
    "on, am, le, el, op, den, il, em, from, von, de, van, fra, sent, subject, thanks, best, \
    regards, please, hi, hello, unsubscribe",
);

pub static ABBREVIATIONS: Phrases = Phrases::new(
    "mr, mrs, ms, dr, prof, hr, fr, mme, sr, sra, tel, ca, bzw, evtl, inkl, einschl, ext, d, jan, \
    feb, aug, sep, sept, oct, okt, nov, dec, dez, p s, e g, i e, z b",
);

/// A line that ends so goes on in the next.
pub static DANGLING: Phrases = Phrases::new(
    "not, dont, never, to, the, a, my, your, of, from, and, or, if, until, on, reply, am, are, \
    longer, nicht, bis, sie, ne, pas, responda, repondez, antwoord, svar",
);

pub static CONJUNCTIONS: Phrases = Phrases::new(
    "as we|i|it|this, and, but, so, because, und, aber, et, mais, y, pero, maar, og, och, men",
);
