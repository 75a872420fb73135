//! Dates, and the words that say what a date is.

use crate::reply::words::Phrases;

/// The day that follows is the first one back.
pub static UNTIL: Phrases = Phrases::new(
    "until|till|til|untill|tot the|next|early? monday|tuesday|wednesday|thursday|friday|\
    saturday|sunday|mon|tue|wed|thu|fri|maandag|dinsdag|woensdag|donderdag|vrijdag? the?, \
    till|until beginning|start of, until the beginning|start of",
);

/// The day that follows is the last one away.
pub static THROUGH: Phrases = Phrases::new(
    "through|thru|to|including|and|bis|einschliesslich|jusquau|jusqua|jusquen|au|hasta|al|fino|\
    ate|tm|met|med|indtil|do the|zum|einschl|el|a|dia? monday|tuesday|wednesday|thursday|\
    friday|saturday|sunday|fri|montag|dienstag|mittwoch|donnerstag|freitag|samstag|sonntag|\
    lundi|mardi|mercredi|jeudi|vendredi|lunes|martes|miercoles|jueves|viernes|venerdi|vrijdag|\
    fredag? the|den|dem|d?, til|till den|d",
);

pub static INCLUSIVE: Phrases = Phrases::new("inclusive, included, incl, inclus");

pub static AFTER: Phrases = Phrases::new("after|nach|apres the|dem|le?");

pub static BACK: Phrases = Phrases::new(
    "back, return*, reopen*, resum*, again on|from, wieder, zuruck, retour, reviens, reprendrai, \
    regres*, vuelta, vuelvo, volver*, reincorpor*, rientr*, torno, tornero, volto, retorn*, \
    terug, weer, tilbage, tilbake, tillbaka, ater, wracam, wroce",
);

/// In some languages that word follows the date.
pub static BACK_AFTER: Phrases = Phrases::new(
    "wieder, zuruck, weer, terug, igen, \
    bin|sind|stehe|erreichen|ben|zijn .. wieder|zuruck|weer|terug, i|ill|im .. back, \
    er|ar jeg|jag tilbage|tilbake|tillbaka",
);

pub static IN: Phrases = Phrases::new("in, early, from, of, im, ab, anfang, en, debut");

/// What follows is a time of day.
pub static AT: Phrases = Phrases::new("at, um, kl, om, las, alle");

pub static O_CLOCK: Phrases = Phrases::new("uhr, pm, h, uur, oclock");

pub static TOMORROW: Phrases = Phrases::new("tomorrow, demain, domani, amanha, jutro");

pub static END: Phrases = Phrases::new("end, ende, fin, finales, fine, eind");

pub static MIDDLE: Phrases = Phrases::new("mid, middle, mitte, mi, mediados, half");

pub const MONTHS: [&str; 12] = [
    "january jan januar janner janvier janv enero gennaio janeiro januari stycznia",
    "february feb februar fevrier fevr febrero febbraio fevereiro februari lutego",
    "march mar marz maerz mars marzo marco maart marts marca",
    "april apr avril abril aprile kwietnia",
    "may mai mayo maggio maio mei maj maja",
    "june jun juni juin junio giugno junho czerwca",
    "july jul juli juillet julio luglio julho lipca",
    "august aug aout agosto augustus augusti sierpnia",
    "september sep sept septembre septiembre settembre setembro wrzesnia",
    "october oct oktober okt octobre octubre ottobre outubro pazdziernika",
    "november nov novembre noviembre novembro listopada",
    "december dec dezember dez decembre diciembre dicembre dezembro desember grudnia",
];

pub const WEEKDAYS: [&str; 7] = [
    "monday montag lundi lunes lunedi maandag mandag",
    "tuesday dienstag mardi martes martedi dinsdag tirsdag tisdag",
    "wednesday mittwoch mercredi miercoles mercoledi woensdag onsdag",
    "thursday donnerstag jeudi jueves giovedi donderdag torsdag",
    "friday freitag vendredi viernes venerdi vrijdag fredag",
    "saturday samstag samedi sabado sabato zaterdag lordag",
    "sunday sonntag dimanche domingo domenica zondag sondag",
];
