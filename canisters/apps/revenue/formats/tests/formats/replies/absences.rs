//! Automatic replies, and the day that they name.

use super::*;

fn automatic(body: &str) -> Read {
    mail("Automatic reply: Stock counts", &[("Auto-Submitted", "auto-replied")], body, &[LETTER])
}

#[test]
fn a_notice_is_an_absence_and_names_the_first_day_back() {
    let notices = [
        ("I am on parental leave until 1 September 2027.", "2027-09-01"),
        ("I'm away, back on Monday 11 January.", "2027-01-11"),
        ("I am out of the office until Monday, January 11th, 2027.", "2027-01-11"),
        ("I am out of the office from 4 January to 15 January.", "2027-01-16"),
        ("Out of office January 4-15.", "2027-01-16"),
        ("Out of office 4–15 Jan", "2027-01-16"),
        ("I am on holiday until the 15th of January inclusive.", "2027-01-16"),
        ("I am away through Friday and will return on 2027-01-12.", "2027-01-12"),
        ("I am away until Thursday.", "2027-01-07"),
        ("I am out today and back tomorrow.", "2027-01-05"),
        ("I am on leave until the 18th.", "2027-01-18"),
        ("I am on leave until March.", "2027-03-01"),
        ("I am on leave until the end of May.", "2027-06-01"),
        ("I am on leave until the end of December 2027.", "2028-01-01"),
        ("I am away until 03/04.", "2027-04-03"),
        ("I am away until 1/18/27.", "2027-01-18"),
        ("I am away until 01/02/2027. Call Cy on 020 7946 0000.", "2027-02-01"),
        (
            "Hello,\n\nThanks for your message! I'm currently attending a conference and may be slow to respond. I'll be back in the office on Jan 12.\n\nBest,\nMia Frost\nHead of finance and operations\nElm Supplies\n\nThis email is confidential. If you received it in error, please delete it.",
            "2027-01-12",
        ),
        ("Ich bin bis 15.01. nicht im Büro.", "2027-01-16"),
        (
            "Sehr geehrte Damen und Herren,\n\nich bin vom 4. bis einschließlich 15. Januar im Urlaub. Ab dem 18.01.2027 bin ich wieder erreichbar.",
            "2027-01-18",
        ),
        ("Je suis absente jusqu'au 3 février.", "2027-02-04"),
        (
            "Je suis en congé du 4 au 29 janvier, de retour le 1er février. Je n'aurai pas accès à mes e-mails.",
            "2027-02-01",
        ),
        ("Estoy fuera de la oficina hasta el 15 de enero de 2027.", "2027-01-16"),
        ("Sono fuori ufficio fino al 15 gennaio.", "2027-01-16"),
        ("Estou de férias até 15 de janeiro.", "2027-01-16"),
        ("Ik ben afwezig t/m 15 januari.", "2027-01-16"),
        ("Jeg er på ferie og er tilbage den 18. januar.", "2027-01-18"),
        ("Jag har semester och är tillbaka den 18 januari.", "2027-01-18"),
        ("Jestem na urlopie do 15 stycznia.", "2027-01-16"),
        ("I am away until 28 December.", ""),
        ("I am away until 3 March 2026.", ""),
        ("I am away until 1 January 2099.", ""),
        ("I am away until 31 February.", ""),
        ("I am on leave from 11 January.", ""),
        ("I am away. When I am back I may take a while to reply.", ""),
        ("I am away. Cy is in the office from 9.00 to 12.10.", ""),
        (
            "Thank you for your email.\n\nI am currently on annual leave and will return on Monday 18th January. I will not have access to my emails during this time. If your query is urgent, please contact the finance team on 020 7946 0000. Otherwise I will respond as soon as I can.\n\nMany thanks\nMia",
            "2027-01-18",
        ),
        (
            "Happy New Year! Our office is closed for the holidays and reopens on January 7.",
            "2027-01-07",
        ),
        (
            "Hi there, I'm OOO until Wed 13 Jan. For anything to do with invoices, Cy can help. Everything else will have to wait!",
            "2027-01-13",
        ),
        (
            "I am on maternity leave and expect to return in October 2027. Cy Dean is covering my role.",
            "2027-10-01",
        ),
        ("I'm travelling for work this week, so replies will be slower than usual.", ""),
        (
            "I will be out of the office starting 01/04/2027 and will not return until 01/19/2027.",
            "2027-01-19",
        ),
        (
            "Guten Tag,\n\nich befinde mich derzeit auf Dienstreise und bin ab Montag, den 11.01.2027, wieder für Sie da. E-Mails werden in dieser Zeit nicht gelesen.\n\nMit freundlichen Grüßen\nUte Roth\nLeiterin Einkauf\nSitz der Gesellschaft: Köln",
            "2027-01-11",
        ),
        (
            "Bonjour,\n\nActuellement en congés, je serai de retour le lundi 11 janvier. Pour toute demande urgente, merci de contacter Cy.\n\nCordialement,",
            "2027-01-11",
        ),
        (
            "Gracias por su mensaje. Estaré ausente del 4 al 8 de enero, sin acceso al correo.",
            "2027-01-09",
        ),
        (
            "Bedankt voor uw bericht. Ik ben momenteel niet aanwezig. Vanaf 11 januari ben ik weer bereikbaar.",
            "2027-01-11",
        ),
        ("Tak for din mail. Jeg holder ferie til og med den 8. januar.", "2027-01-09"),
    ];
    let misread = notices.iter().filter_map(|(body, day)| {
        let read = automatic(body);
        let is_right = (read.reading, read.returns_on) == (Some(OutOfOffice), day.parse().ok());
        (!is_right).then(|| format!("{read:?} {body:?}"))
    });
    assert_none(misread.collect());
}

#[test]
fn a_return_is_given_without_a_reading_and_only_for_an_absence() {
    let away = read("I'm on holiday, back on 11 January.");
    assert_eq!((away.reading, away.returns_on), (None, Some(date(2027, 1, 11))));
    assert_eq!(read("Our contract runs until 1 March.").returns_on, None);
}

#[test]
fn a_notice_that_says_more_is_shown() {
    let mut faults = Vec::new();
    for more in [
        "Mia has left Elm Supplies.",
        "Friday was my last day. Please contact Cy.",
        "I will not be returning.",
        "My address has changed to mia@birk.example.",
        "Please use mia@birk.example for future emails.",
        "Frau Roth ist nicht mehr für uns tätig.",
        "Mia ne fait plus partie de la société.",
        "Your request has been logged as #4711.",
        "Your message could not be delivered.",
        "Sales emails are not welcome.",
        "Please do not contact me when I am back.",
        "Bitte kontaktieren Sie mich auch danach nicht.",
        "We have chosen a different system.",
        "What does it cost?",
        "Not for us.",
        "Do not expect a reply, now or later, and save your breath.",
        "I read your note and it is not something I want to pursue.",
        "Call me on Tuesday and we can talk it through.",
        "Cy Dean has taken over my role, so contact him.",
        "This mailbox is not in use. Please contact Cy.",
        "No Cold Pitches",
        "Älä lähetä minulle enää viestejä.",
        "配信を停止してください。",
    ] {
        for body in [
            format!("I am out of the office until Monday. {more}"),
            format!("I am out of the office until Monday.\n\nRegards\nMia Frost\n\n{more}"),
            format!("I am out of the office until Monday.\n\n{LETTER}\n\n{more}"),
            more.into(),
        ] {
            faults.extend(automatic(&body).reading.map(|_| format!("{body:?}")));
        }
    }
    assert_none(faults);
}
