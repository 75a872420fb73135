//! How exports say that someone is not to be written to: in English, German, French, Spanish, Dutch
//! and Danish, and a little in Italian, Portuguese, Swedish, Norwegian and Polish.

/// Stems of a wish for no mail.
#[rustfmt::skip]
pub const OPT_OUT: &[&str] = &[
    "optout", "optedout", "emailoptout", "emailoptedout", "hasoptedout", "isunsubscribed",
    "donotemail", "dontemail", "donotcontact", "dontcontact", "donotsend", "donotsolicit",
    "donotmarket", "donotallowemail", "donotallowbulkemail", "donotbulkemail", "nevercontact",
    "neveremail", "suppressed", "suppression", "blacklist", "blocklist", "denylist",
    "emailblacklist", "complained", "spamcomplaint", "abusecomplaint", "spamreport", "markedasspam",
    "reportedspam", "consentwithdrawn", "withdrewconsent", "consentrevoked", "abgemeldet", "abmeld",
    "abbestell", "ausgetragen", "werbesperre", "werbeverbot", "werbewiderspruch", "keinewerbung",
    "keinnewsletter", "nichtkontaktieren", "nichtanschreiben", "sperrliste", "sperrvermerk",
    "widerruf", "desabonn", "desinscri", "nepascontacter", "nepasenvoyer", "nepluscontacter",
    "listenoire", "dadodebaja", "dadadebaja", "debaja", "fechadebaja", "desuscri",
    "cancelarsuscrip", "cancelolasuscrip", "suscripcioncancelada", "nocontactar", "noenviar",
    "listanegra", "afgemeld", "afmeld", "uitgeschreven", "uitschrij", "nietmailen", "nietbenaderen",
    "nietcontacteren", "geencontact", "zwartelijst", "afmeldt", "frameld", "kontaktikke",
    "maikkekontaktes", "disiscri", "noncontattare", "descadastr", "avregistrer", "avprenumer",
    "avmeld", "wypisan", "unsub",
];
/// Whole headers that say the same. As a cell, `Baja` may be a low priority.
pub const OPT_OUT_ALONE: &[&str] = &["baja", "dne", "suppress"];
#[rustfmt::skip]
pub const BOUNCE: &[&str] = &[
    "bounce", "hardbounce", "emailbounce", "unzustellbar", "rucklaufer", "rebond", "rebot",
    "gebounced", "onbestelbaar", "cleantime",
];
/// Stems of what may be a wish for no mail, or may concern calls, the post or a passing fault.
#[rustfmt::skip]
pub const DOUBT: &[&str] = &[
    "dnc", "donotmail", "noemail", "keineemail", "keinemail", "geenemail", "ingenemail",
    "pasdemail", "blocked", "gesperrt", "bloque", "geblokkeerd", "blokeret", "robinson",
    "reklamebeskytt", "undeliverable", "invalid", "emailinvalid", "quarantined", "notinterested",
    "keininteresse", "pasinteresse", "nointeresado", "geeninteresse", "ikkeinteresseret",
    "nonsubscribed", "noconsent", "removeme",
];
#[rustfmt::skip]
pub const DOUBT_ALONE: &[&str] = &[
    "baja", "dne", "suppress", "complaint", "spam", "cleaned", "remove", "removed", "exclude",
    "excluded", "stop",
];
/// Stems of leave to write.
#[rustfmt::skip]
pub const SUBSCRIBED: &[&str] = &[
    "subscribed", "issubscribed", "subscriptionstatus", "subscriberstatus", "emailsubscription",
    "marketingstatus", "optin", "optedin", "emailoptin", "consent", "emailconsent", "permission",
    "acceptsmarketing", "acceptsemail", "allowemail", "allowmarketing", "emailallowed", "oktoemail",
    "oktocontact", "canemail", "cancontact", "mailable", "emailable", "contactable", "einwilligung",
    "zustimmung", "abonniert", "angemeldet", "abonne", "suscrito", "suscrita", "toestemming",
    "aangemeld", "ingeschreven", "geabonneerd", "samtykke", "tilmeldt", "canweemail",
    "canwecontact", "mayemail", "maycontact", "emailok", "contactok", "allowed", "permitted",
    "erlaubt", "gestattet", "autorise", "accepte", "acepta", "permitido", "toegestaan", "tilladt",
];
#[rustfmt::skip]
pub const SUBSCRIBED_ALONE: &[&str] = &[
    "newsletter", "subscribe", "marketing", "emailmarketing", "marketingemails", "nyhedsbrev",
    "nieuwsbrief", "boletin", "sendemail", "sendemails",
];
#[rustfmt::skip]
pub const NEGATIONS: &[&str] = &[
    "not", "no", "non", "never", "nicht", "kein", "keine", "niet", "geen", "ikke", "pas", "sans",
    "sin",
];

pub const EMAIL: &[&str] = &["email", "emails", "courriel", "correo", "epost"];
#[rustfmt::skip]
pub const OTHER_CHANNELS: &[&str] = &[
    "call", "calls", "phone", "mobile", "sms", "text", "texts", "fax", "whatsapp", "push", "post",
    "postal", "postalmail", "directmail", "tracking", "cookie", "cookies", "telefon", "telefonisch",
    "anruf", "anrufe", "telephone", "appel", "appels", "telefono", "llamadas", "telefoon", "bellen",
    "opkald",
];
/// A header with one of these tells something about a mark, and is not the mark.
#[rustfmt::skip]
pub const DETAILS: &[&str] = &[
    "link", "url", "token", "ip", "id", "rate", "page", "source", "soft", "double",
];
pub const COUNTS: &[&str] = &["sent", "opened", "clicked", "received", "count"];
#[rustfmt::skip]
pub const REASONS: &[&str] = &[
    "reason", "mode", "type", "method", "grund", "raison", "motif", "motivo", "reden", "arsag",
];
#[rustfmt::skip]
pub const STATUSES: &[&str] = &[
    "status", "emailstatus", "leadstatus", "state", "stage", "tag", "tags", "label", "labels",
    "list", "lists", "group", "groups", "segment", "category", "disposition", "outcome", "result",
    "event", "activity", "verification", "reason", "basis", "statut", "etat", "estado", "estatus",
    "tilstand", "preference", "preferences",
];
#[rustfmt::skip]
pub const NOTES: &[&str] = &[
    "note", "notes", "comment", "comments", "description", "remarks", "notiz", "notizen",
    "bemerkung", "bemerkungen", "kommentar", "commentaire", "commentaires", "remarques", "notas",
    "comentarios", "observaciones", "opmerking", "opmerkingen", "notities", "noter",
    "bemaerkninger",
];

#[rustfmt::skip]
pub const YES: &[&str] = &[
    "1", "true", "t", "yes", "y", "x", "on", "checked", "ja", "j", "wahr", "oui", "vrai", "si",
    "verdadero", "waar", "sand", "sandt", "sim", "vero", "tak",
];
#[rustfmt::skip]
pub const NO: &[&str] = &[
    "0", "false", "f", "no", "n", "off", "unchecked", "never", "nein", "falsch", "non", "faux",
    "falso", "nee", "onwaar", "nej", "falsk", "nei", "nao", "nie",
];
pub const BLANK: &[&str] = &["na", "nan", "null", "none", "nil", "novalue"];
/// What a status says of someone who takes mail.
#[rustfmt::skip]
pub const WILLING: &[&str] = &[
    "subscribed", "resubscribed", "subscriber", "optin", "optedin", "singleoptin", "doubleoptin",
    "confirmed", "confirmedoptin", "active", "allow", "allowed", "granted", "given", "consented",
    "accepted", "explicit", "implied", "existingrelationship", "legitimateinterest", "abonniert",
    "angemeldet", "aktiv", "erteilt", "abonne", "abonnee", "inscrit", "actif", "suscrito",
    "suscrita", "activo", "aangemeld", "ingeschreven", "actief", "tilmeldt",
];
pub const REFUSED: &[&str] = &["withdrawn", "revoked", "donotallow"];
#[rustfmt::skip]
pub const UNWILLING: &[&str] = &[
    "pending", "pendingdoubleoptin", "unconfirmed", "archived", "inactive", "transactional",
    "denied", "declined",
];
