//! The phrases that replies are read by: English, German, French, Spanish, Italian, Portuguese,
//! Dutch, Danish, Norwegian, Swedish and Polish, each as far as it is needed.

use crate::text::fold;

/// Phrases as [`Words`] spells them, separated by commas.
pub type Phrases = &'static str;

/// Text as folded words with one space between them, and without apostrophes.
pub struct Words(String);

impl Words {
    pub fn new(text: &str) -> Self {
        let folded = fold(text).replace(['\'', '’'], "");
        let words = folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Self(words.collect::<Vec<_>>().join(" "))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn are(&self, phrases: Phrases) -> bool {
        phrases.split(", ").any(|phrase| phrase == self.0)
    }

    /// What follows the longest of `phrases` that the words begin with.
    pub fn after(&self, phrases: Phrases) -> Option<&str> {
        let rests = phrases.split(", ").filter_map(|phrase| self.0.strip_prefix(phrase));
        let rests = rests.filter(|rest| rest.is_empty() || rest.starts_with(' '));
        rests.map(str::trim_start).min_by_key(|rest| rest.len())
    }

    pub fn begin_with(&self, phrases: Phrases) -> bool {
        self.after(phrases).is_some()
    }

    pub fn mention(&self, phrases: Phrases) -> bool {
        self.around(phrases).next().is_some()
    }

    /// Whether the words are one of `phrases` with nothing but `fillers` around it.
    pub fn only_say(&self, phrases: Phrases, fillers: Phrases) -> bool {
        let is_filler = |word: &str| fillers.split(", ").any(|filler| filler == word);
        self.around(phrases)
            .any(|sides| sides.iter().flat_map(|side| side.split_whitespace()).all(is_filler))
    }

    /// What stands before and after each mention.
    fn around(&self, phrases: Phrases) -> impl Iterator<Item = [&str; 2]> {
        let present = phrases.split(", ").filter(|phrase| self.0.contains(phrase));
        (present.flat_map(|phrase| self.0.match_indices(phrase)))
            .map(|(at, phrase)| [&self.0[..at], &self.0[at + phrase.len()..]])
            .filter(|[before, _]| before.is_empty() || before.ends_with(' '))
            .filter(|[_, after]| after.is_empty() || after.starts_with(' '))
    }
}

pub const OPT_OUT: Phrases = "unsubscribe, unsubscribed, opt out, opt me out, remove me, \
    remove us, remove my, remove this address, take me off, take us off, delete my, \
    stop emailing, stop contacting, stop sending, stop writing, stop spamming, do not contact, \
    dont contact, do not email, dont email, never contact, never email, no more emails, \
    abmelden, abbestellen, austragen, tragen sie mich aus, melden sie mich ab, entfernen sie mich, \
    loschen sie meine, keine weiteren e mails, keine weiteren mails, desabonner, desinscrire, \
    desabonnez moi, desinscrivez moi, retirez moi, ne me contactez plus, darme de baja, \
    denme de baja, deme de baja, no me escriban mas, no me contacten, cancellatemi, \
    disiscrivimi, non contattatemi, descadastrar, remova me, afmelden, uitschrijven, \
    verwijder mij, meld mij af, afmeld, fjern mig, meld meg av, fjern meg, avregistrera, \
    nehmen sie mich aus, streichen sie mich, retirer de votre liste, supprimer mes donnees, \
    ta bort mig, wypisz mnie, prosze o wypisanie";

pub const OPT_OUT_FILLERS: Phrases = "please, pls, kindly, just, hi, hello, thanks, thank, and, \
    so, ps, p, s, can, could, would, you, i, id, want, wish, like, to, be, me, us, my, from, of, \
    your, this, these, the, all, any, further, future, mailing, list, lists, database, email, \
    emails, messages, address, data, details, name, again, anymore, now, immediately, bitte, \
    mich, aus, von, ihrem, ihrer, dem, verteiler, liste, daten, mehr, danke, merci, de, me, \
    veuillez, je, souhaite, votre, diffusion, por, favor, quiero, su, la, lista, per, favore, \
    dalla, vostra, da, graag, mij, van, uw, lijst, venligst, mig, fra, jeres, tak, fran, er, tack, \
    sua, der, adresse, mes, mnie, z, listy, prosze, din, deres, listen, mailinglijst";

/// Signs of an opt-out in other words, a complaint or a double negative: no other reading is safe.
pub const DOUBTS: Phrases = "your list, mailing list, your database, my data, my address, \
    my email, my details, remove, delete, stop, spam, gdpr, lawyer, me again, us again, \
    me alone, not that, not saying, verteiler, dsgvo, meine daten, meine adresse, rgpd, \
    votre liste, mon adresse, su lista, mis datos, uw lijst, jeres liste";

pub const INTERESTED: Phrases = "interested, sounds good, sounds great, sounds interesting, \
    lets talk, lets chat, lets meet, lets set up, lets schedule, lets book, happy to talk, \
    happy to chat, happy to meet, love to talk, love to chat, love to hear more, \
    love to learn more, like to hear more, like to learn more, love a demo, like a demo, \
    tell me more, interessiert, klingt interessant, klingt gut, interesse, interessee, \
    ca minteresse, me interesa, nos interesa, interessato, interessata, geinteresseerd, \
    interesseret, lyder interessant, lyder spaendende, intresserad";

pub const INTEREST_FILLERS: Phrases = "yes, sure, ok, hi, please, and, i, im, id, we, wed, am, \
    are, would, be, very, really, definitely, that, this, it, in, a, call, meeting, demo, \
    hearing, learning, more, next, week, tomorrow, on, monday, tuesday, wednesday, thursday, \
    friday, ja, ich, bin, wir, sind, sehr, das, oui, je, suis, tres, si, mucho, sono, ik, ben, \
    jeg, vi, er, meget, det, jag, ar";

pub const NEGATIONS: Phrases = "no, not, never, nobody, none, nothing, nope, nah, dont, doesnt, \
    cant, cannot, wont, isnt, arent, wouldnt, nicht, kein, keine, nein, ne, pas, non, nunca, \
    niet, geen, nee, ikke, inte, nej, stop, spam, remove, pass, decline";

pub const CONDITIONS: Phrases = "if, unless, until, instead, otherwise, kidding, joking, wenn, \
    falls, sauf, hvis";

pub const RESERVATIONS: Phrases = "but, however, though, although, unfortunately, sadly, sorry, \
    already, maybe, perhaps, later, once, aber, leider, mais, malheureusement, pero, ma, maar, \
    helaas, men, desvaerre, tyvarr";

pub const NOT_INTERESTED: Phrases = "not interested, not really interested, arent interested, \
    no longer interested, no interest, no thanks, no thank you, not for us, not for me, \
    not a fit, not a good fit, well pass, ill pass, will pass, kein interesse, \
    nicht interessiert, nein danke, pas interesse, pas interessee, pas interesses, non merci, \
    no me interesa, no nos interesa, no gracias, non sono interessato, non ci interessa, \
    geen interesse, niet geinteresseerd, ikke interesseret, nej tak, inte intresserad, nej tack, \
    ikke interessert, nei takk, nao tenho interesse, nao temos interesse, no grazie, \
    nie jestem zainteresowany, nie jestem zainteresowana, nie jestesmy zainteresowani";

pub const NOT_NOW: Phrases = "not now, not right now, not at the moment, not at this time, \
    not the right time, not a good time, bad timing, maybe later, next quarter, next year, \
    later this year, in a few months, circle back, check back, im moment nicht, derzeit nicht, \
    nachstes jahr, pas pour le moment, pas maintenant, ahora no, mas adelante, nu niet, \
    ikke lige nu, inte just nu";

pub const REFERRAL: Phrases = "not the right person, wrong person, right person is, \
    you should talk to, you should speak to, you should contact, please contact my colleague, \
    reach out to my colleague, talk to my colleague, forwarded this to, forwarded your, \
    looping in, wenden sie sich, weitergeleitet, pas la bonne personne, mon collegue, \
    ma collegue, la persona indicada, mijn collega, min kollega";

pub const ABSENT: Phrases = "am out of the office, im out of the office, am out of office, \
    im out of office, currently out of the office, currently out of office, currently away, \
    am on vacation, im on vacation, am on holiday, im on holiday, am on leave, \
    am on annual leave, am on parental leave, nicht im buro, bin im urlaub, suis absent, \
    suis absente, actuellement absent, estoy fuera de la oficina, sono fuori ufficio, \
    ben afwezig, ikke pa kontoret, er pa ferie";

/// The address reaches nobody any more, which a person should see.
pub const GONE: Phrases = "no longer with, no longer work, no longer works, no longer employed, \
    no longer monitored, no longer in use, left the company, nicht mehr tatig, \
    nicht mehr im unternehmen, ne fait plus partie, ya no trabaja, could not be delivered";

pub const QUESTION_WORDS: Phrases = "what, whats, how, who, why, where, when, which, do, does, \
    is, are, can, could, will, would, was, wie, wer, woher, quel, quelle, combien, comment, \
    est ce, que, cuanto, como, quanto, wat, hoe, hvad, hvordan, hvor, vad, hur";

pub const ABSENT_SUBJECTS: Phrases = "automatic reply, auto reply, autoreply, out of office, \
    out of the office, ooo, automatische antwort, abwesenheitsnotiz, reponse automatique, \
    respuesta automatica, risposta automatica, resposta automatica, automatisch antwoord, \
    autosvar, automatisk svar, automatiskt svar, odpowiedz automatyczna";

pub const BOUNCE_SUBJECTS: Phrases = "undeliverable, undelivered mail, mail delivery failed, \
    delivery status notification, returned mail, unzustellbar, non remis";

pub const GREETINGS: Phrases = "hi, hello, hey, dear, good morning, good afternoon, \
    good evening, hallo, guten tag, sehr geehrte, sehr geehrter, liebe, lieber, bonjour, salut, \
    hola, ciao, buongiorno, ola, beste, hoi, hej, hei, kaere";

pub const CLOSINGS: Phrases = "best, regards, best regards, kind regards, warm regards, \
    best wishes, all the best, sincerely, cheers, thanks, thank you, many thanks, \
    mit freundlichen grussen, viele grusse, beste grusse, cordialement, saludos, un saludo, \
    cordiali saluti, met vriendelijke groet, med venlig hilsen, venlig hilsen, mvh";

pub const WROTE: Phrases =
    "wrote, schrieb, a ecrit, escribio, ha scritto, escreveu, schreef, skrev";

pub const QUOTE_HEADINGS: Phrases = "original message, forwarded message, \
    begin forwarded message, ursprungliche nachricht, message dorigine, mensaje original, \
    oorspronkelijk bericht, oprindelig meddelelse";

pub const SENT_FROM: Phrases = "sent from my, get outlook for, von meinem iphone, envoye de mon, \
    enviado desde mi, sendt fra min";
