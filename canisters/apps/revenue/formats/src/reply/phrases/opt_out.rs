//! Asking to hear no more.

use crate::reply::words::Phrases;

/// Requests that name who is to be left alone, or what is to stop.
pub static REQUESTS: Phrases = Phrases::new(
    "unsubscribe|remove|delete|erase|unsub|delist me|us, \
    unsubscribe|remove|delete|erase|purge all? my|our personal? contact? email|address|data|\
    details|information|info|name, remove|unsubscribe|delete this email? address, opt me|us out, \
    take|taking|strike|cross me|us off|out, removing|unsubscribing me|us, \
    take my|our|this name|email|address|details address? off, drop me|us from, \
    be removed|unsubscribed|deleted, be taken off, \
    stop|quit|cease emailing|contacting|sending|writing|spamming|messaging|mailing|bothering|\
    pestering, stop these|the|your|all emails|messages|mails, \
    cease all? further? contact|communication*, \
    dont|never ever? contact|email|mail|message|write, \
    do not ever? contact|email|mail|message|write, dont send me|us? any? more|further, \
    do not send me|us? any? more|further, no more|further emails|mails|messages|contact, \
    leave me|us alone, dont want|wish to receive|hear|get, \
    no longer want|wish to receive|hear|be, do not want|wish to receive|hear|get, \
    dont want|wish to be contacted|emailed, do not want|wish to be contacted|emailed, \
    dont want any? more|further|these|your emails|mails|messages, \
    do not want any? more|further|these|your emails|mails|messages, \
    rather|prefer you? didnt|not|dont contact|email|write, \
    refrain from contacting|emailing|sending, \
    put|add me|us on|to your do not contact|email list, withdraw my consent, \
    object to the|your? processing, \
    tragen sie mich|uns .. aus, melden sie mich|uns .. ab, \
    entfernen|streichen|loschen|loeschen sie bitte? mich|uns|meine|unsere, \
    nehmen sie mich|uns bitte? aus|von, nimm mich bitte? aus, \
    mich|uns .. abmelden|austragen|entfernen|streichen, keine weiteren emails|mails|nachrichten, \
    keine emails|mails|nachrichten|werbung mehr, \
    kontaktieren|schreiben sie mich|mir|uns bitte? nicht mehr|weiter|wieder, \
    nicht mehr kontaktieren|anschreiben|kontaktiert, \
    widerspreche der nutzung|verarbeitung|verwendung, \
    desabonnez|desinscrivez|retirez|supprimez|enlevez moi|nous, \
    me|nous desabonner|desinscrire|retirer|supprimer|enlever, \
    supprimer|supprimez|retirer|retirez|effacer|effacez mes|mon donnees|adresse|coordonnees, \
    ne me|nous contactez plus, ne mecrivez|menvoyez plus, ne plus me|nous contacter|solliciter, \
    ne plus mecrire|menvoyer, ne souhaite|veux|souhaitons plus recevoir|etre, \
    arretez|cessez de mecrire|menvoyer, \
    darme|denme|deme|dame|darnos|dadme de baja, me den|de de baja, eliminenme, elimineme, \
    eliminame, borrenme, borrame, quitenme, quiteme, quitame, saquenme, eliminarme, \
    elimine|eliminen|borre|borren mis|mi datos|correo|direccion, \
    no me|nos escriban|escriba|escribas|contacten|contacte|contactes, \
    no me|nos envien|envie|envies mas, no quiero|deseo|queremos recibir, \
    dejen|deje|deja de enviarme|escribirme|contactarme, \
    cancellatemi, cancellami, cancellarmi, disiscrivimi, disiscrivetemi, rimuovetemi, rimuovimi, \
    rimuovermi, toglietemi, non contattatemi|contattarmi|scrivetemi|scrivermi, \
    non voglio|desidero piu ricevere, cancellate i miei dati, \
    remova|removam|retire|retirem|descadastre me, \
    me remova|removam|tire|retire|descadastre|descadastrar, remova|removam o? meu email, \
    nao quero|desejo mais? receber, \
    verwijder|verwijdert mij|me|ons|mijn, meld mij|me|ons af, schrijf mij|me|ons uit, \
    haal mij|me|ons van|uit, mij|me|ons .. uitschrijven|afmelden|verwijderen, \
    geen emails|mails|berichten meer, stop met mailen, \
    afmeld|fjern|slet|slett mig|meg|os|oss|mine, meld meg av, afmelde|fjerne mig|meg, \
    kontakt mig|meg|os ikke igen|igjen|mere, ikke kontakt meg, ikke flere mails|emails, \
    jeg|vi onsker ikke at|a modtage|motta, ta bort mig|oss, avregistrera|avsluta mig, \
    sluta mejla|maila|skicka|kontakta, \
    wypisz|wypiszcie|usun|usuncie mnie, prosze o wypisanie|usuniecie, \
    prosze mnie wypisac|usunac, prosze usunac moj|moje|mnie",
);

/// Words that are a request on their own, and a link in a footer.
pub static KEYWORDS: Phrases = Phrases::new(
    "unsubscribe, unsub, unsubcribe, unsuscribe, unsubscibe, unsubsribe, optout, stop, stopp, \
    remove, opt|opting out, abmelden, abbestellen, austragen, abmeldung, desabonner, \
    desinscrire, desinscription, desabonnement, baja, disiscrizione, descadastrar, afmelden, \
    uitschrijven, afmeld, avmeld, avregistrera, avprenumerera, wypisz",
);

/// The word that our letters ask for.
pub static OUR_KEYWORD: Phrases = Phrases::new("unsubscribe");

pub static REQUEST_FILLERS: Phrases = Phrases::new(
    "please, pls, plz, kindly, just, hi, hello, thanks, thx, ps, also, ok, yes, thank you, p s, \
    can|could|would|will you mind?, you can, \
    i|we would|want|wish|need|prefer|ask|request|hereby|withdraw|object, i|we dont want|wish, \
    i|we do not want|wish, i|we no longer, id, wed, want|wish|need|prefer|ask to, like to, \
    would, ask|request that? you to?, appreciate it if you could|would?, \
    be grateful if you could|would?, im, am, me, us, my, our, from, of, your, this, these, \
    those, the, all, any, further, future, more, to me|us, with me|us, from you, not interested, \
    no thanks, in the? future, mailing, distribution, contact, marketing, sales, outreach, \
    unsolicited, list, lists, database, system, systems, records, crm, sequence, campaign, \
    newsletter, email, emails, mail, mails, messages, communication*, contacted, correspondence, \
    address, data, details, name, personal, again, anymore, now, immediately, asap, permanently, \
    completely, hereby, company, spam, any longer, right away, at once, going forward, for good, \
    effective immediately, at this address, as soon as possible, \
    bitte, ich, wir, mochte, mochten, will, wunsche, wunschen, sie, mich, mir, uns, aus, von, \
    vom, ihrem, ihrer, ihren, ihnen, dem, der, eurem, deinem, verteiler, mailingliste, liste, \
    datenbank, daten, meiner, adresse, emailadresse, mehr, danke, umgehend, sofort, erhalten, \
    werden, senden, schicken, konnen, konnten, hiermit, fur werbung|werbezwecke, \
    merci, de, veuillez, je, nous, souhaite, veux, voudrais, votre, vos, listes, diffusion, \
    fichier, fichiers, base, donnees, svp, contacte, contactee, demails, personnelles, \
    sil vous plait, pouvez|pourriez vous, \
    por, favor, quiero, deseo, solicito, su, sus, vuestra, tu, la, lista, correo, correos, \
    mensajes, mas, datos, gracias, distribucion, \
    per, favore, dalla, vostra, vostre, le, piu, grazie, prego, vi, di, da, sua, vossa, seus, \
    mais, quero, obrigado, obrigada, \
    a u b, graag, aub, alstublieft, ik, wil, van, uit, uw, jullie, je, lijst, mailinglijst, \
    bestand, gegevens, ontvangen, bedankt, wilt|kunt u, \
    venligst, vennligst, mig, meg, fra, jeres, deres, din, listen, mailingliste, mailliste, \
    flere, tak, takk, oplysninger, fran, er, ert, utskick, tack, vanligen, snalla, prosze, mnie, \
    z, listy, mailingowej, bazy, adres, dane, moich, danych",
);

pub static PLEASE: Phrases = Phrases::new(
    "please, pls, plz, kindly, can|could|would|will you, bitte, konnen|konnten sie, merci de, \
    veuillez, svp, pouvez|pourriez vous, por|per favor|favore, graag, wilt|kunt u, venligst, \
    vennligst, vanligen, prosze",
);

/// What makes a keyword the writer's own request.
pub static PERSONAL: Phrases = Phrases::new(
    "please|pls|plz|kindly unsubscribe|opt, i|id|we|wed .. unsubscribe|opt, unsubscribe please, \
    bitte abmelden|austragen, quiero, solicito, deseo, graag afmelden|uitschrijven",
);

/// The writer offers us an opt-out.
pub static FOOTERS: Phrases = Phrases::new(
    "click*, here to, unsubscribe|out here, hear|hearing from me|us, emails|messages from me|us, \
    if you .. want|wish|prefer|rather|like, you are|re? receiving, you received this, \
    preferences, privacy policy, powered by, reply|respond with? stop|unsubscribe|remove, \
    klicken, cliquez, clic, klik",
);

pub static RETRACTIONS: Phrases = Phrases::new(
    "kidding, joking, jk, instead, nevermind, never mind, \
    not|dont|never|no want|wish|need|asking|ask|mean? you? to? be? unsubscrib*|remove|removed, \
    not|dont take me|us off, new|other email|address, resubscribe*, ignore that|this|my, cc, \
    thread, from here, will handle|lead|take, sent .. mistake|error, scratch that, \
    nicht abmelden|austragen, stattdessen, neue adresse, plutot, nouvelle adresse",
);

/// They want to hear from us in another way, or about another thing.
pub static INVITATIONS: Phrases = Phrases::new(
    "keep me|us on|posted|subscribed|informed, keep the|your|them, call|phone|ring|text me, \
    use my|this, only send, rufen sie, appelez, llameme",
);

/// In a question that leads to a footer's link.
pub static OFFERS: Phrases =
    Phrases::new("not, dont, no, tired, rather, prefer, want, wish, too many, keine, nicht, plus");

pub static ME: Phrases = Phrases::new(
    "me, us, myself, mich, mir, uns, moi, mecrire, menvoyer, mij, ons, mig, meg, oss, mnie",
);

/// What an opt-out in unusual words speaks of.
pub static WISHES: Phrases = Phrases::new(
    "you, your, these, prefer*, rather, want, wish, without, leave, left, end, over, done, final, \
    last, ever, forever, peace, quiet, drop, forget, skip, cancel*, exclude*, discontinue*, \
    away, off, out, move, ihnen, ihre*, mochte*, wunsch*, verzicht*, lassen, vous, votre, vos, \
    souhaite*, laisse*, usted*, quiero, prefiero, deje*, voglio, vostr*, jullie, uw, wil, jeres, \
    onsker",
);

/// What an ordinary reply speaks of.
pub static TOPICS: Phrases = Phrases::new(
    "cost*, price*, pricing, quote, budget*, plan, plans, trial, discount*, contract*, term, \
    terms, licen*, product*, tool*, solution*, system*, software, service*, platform, feature*, \
    integrat*, support*, offer*, work, works, ship, deliver*, provide*, handle*, compar*, \
    differ*, customer*, client*, reference*, server*, host*, based, located, secur*, certif*, \
    setup, install*, team, site, sites, users, project*, migration, busy, audit, year, quarter, \
    month*, supplier*, vendor*, api, brochure, deck, details, information, info, do you have, \
    case study|studies, kost*, preis*, angebot*, losung*, referenz*, bieten, prix, tarif*, \
    cout*, offre, proposez, essai, precio*, cuesta, prueba, prezz*, prijs, prijzen, pris*",
);

/// What an ordinary reply asks of us.
pub static ERRANDS: Phrases = Phrases::new(
    "send|give|tell|show|quote|call|let|help|walk|remind|email me|us, send, share, explain, \
    confirm, clarify, provide, tell, quote, advise, for|with me|us, follow|visit|find|join us, \
    contact|try|ask|to|with .. @, speak|talk to|with, schicken, senden, nennen, sagen, rufen, \
    fur uns|mich, envoyer, envoyez, dire, preciser, enviar, enviarme, decir, sturen, sende, \
    skicka",
);

/// A clause that ends so may negate the next.
pub static CUT_OFF: Phrases = Phrases::new("dont, never, not, ever");

pub static REPORTED: Phrases = Phrases::new(
    "said, says, wrote, writes, replied, replies, reads, saying, typed, types, \
    he|she|they|customer*|someone|people ask*|told|tell*, schrieb, sagte, ecrit, dijo",
);

/// Signs of an opt-out or a complaint in other words. After one, no other reading is safe.
pub static HINTS: Phrases = Phrases::new(
    "unsub*, subscri*, remov*, delet*, erase*, erasure, purge*, suppress*, blacklist*, \
    blocklist*, block, blocked, blocking, stop*, quit, cease*, desist, refrain, spam*, junk, \
    unsolicited, unwanted, unwelcome, harass*, pester*, bother*, annoy*, enough, gdpr, ccpa, \
    casl, pecr, ico, ftc, lawyer*, attorney*, solicitor*, illegal*, unlawful*, complain*, \
    consent*, permission, dnc, fuck*, piss, scam*, phishing, reported, reporting, withdraw*, \
    opt|opted|opting .. out|in, \
    your|this|that|the|any|whatever email|contact|marketing|sales|call|prospect|lead? list|\
    lists|database|records|sequence|cadence|campaign, your crm, legal, legally, lawful*, \
    privacy, regulator*, inutile, spare me|us, in peace, make it|this|them|these end|go, \
    get rid, how .. find|found|get|got me|us, do i have to do, follow ups, of these, \
    mailing|distribution list*, my|our personal? data, personal data|information, \
    my details|info|information|inbox, data protection, legal action, report you|this, \
    get|got|find|found|obtain*|gave|lose|forget|have .. my|this email|address|number|contact|\
    name, lose|forget .. me|us|exist, me|us alone|off|out, me|us be, go away, get lost, \
    back|buzz|sod|bugger off, signed|sign up for, never asked, \
    keep|still emailing|sending|writing|contacting|getting|receiving, \
    emailing|contacting|messaging me|us, \
    these|such|cold|sales|more|further|future emails|messages|mails|outreach, no more|further, \
    last email|message, no need to, no point, \
    not|dont|never to? contact|email|write|send|follow|reach|call, \
    not|longer be contacted|emailed, rather not, i object, close my|our file, \
    abmeld*, abbestell*, austrag*, losch*, loesch*, entfern*, streich*, verteiler*, dsgvo, \
    datenschutz*, widersp*, widerruf*, unterlass*, anwalt*, abmahn*, einwillig*, werbung, \
    werbemail*, kaltakquise, unerwunscht*, belastig*, aufhoren, uwg, \
    meine|meiner|unsere daten|adresse|emailadresse, in ruhe, horen sie .. auf, keine weitere*, \
    absehen, verschonen, sehen sie .. ab, \
    desabonn*, desinscri*, supprim*, retirez, retirer, effac*, arret*, cessez, rgpd, cnil, \
    plainte, avocat, harcel*, consentement, tranquille, votre|vos liste*|fichier*|base, \
    mon adresse, mes donnees|coordonnees, ne plus, plus de mails|messages|emails, \
    elimin*, borr*, quiten*, dejen, basta, aepd, lopd, denunci*, molest*, consentimiento, \
    de|la baja, su|vuestra|tu lista|base, mis datos, mi correo|direccion, en paz, \
    cancell*, disiscri*, rimuov*, smett*, garante, miei dati, mio indirizzo, descadastr*, parem, \
    lgpd, meus dados, sua|vostra lista, \
    afmeld*, uitschrij*, verwijder*, avg, toestemming, ongevraagd*, uw|jullie lijst|bestand, \
    mijn gegevens|adres|emailadres|mailadres, met rust, \
    fjern*, slet, slett*, frameld*, avmeld*, frabed*, samtykke, datatilsynet, uopfordret, \
    jeres|deres liste, mine oplysninger|data, min mail|mailadresse|adresse, avregistr*, \
    avprenum*, sluta, radera*, ta bort, mina uppgifter, wypis*, usun*, rodo, zgody, przestan*, \
    moje|moich dane|danych",
);

/// Our writing to them.
pub static CONTACT: Phrases = Phrases::new(
    "never, these, email*, mail*, message*, contact*, write, writing, send*, sent, hear, hearing, \
    receiv*, again, anymore, ever, outreach, touch, list, communicat*, correspond*, follow, \
    approach*, solicit*, reach|reaching out, kontakt*, schreib*, anschreib*, nachricht*, \
    schick*, senden, zusend*, erhalten, mehr, ecri*, mecri*, envoy*, menvoy*, relanc*, recevoir, \
    courriel*, sollicit*, escrib*, envi*, recibir, correo*, mensaje*, vuelva*, scriv*, contatt*, \
    ricevere, receber, bericht*, stuur*, sturen, ontvangen, benader*, meer, skriv*, henvend*, \
    igen, igjen, modtage, mejl*, skicka*, pisac, wiadomosc*, wysyl*",
);
