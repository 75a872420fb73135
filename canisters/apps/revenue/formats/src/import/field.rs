//! The fields of a lead, and the headers that exports give them.

use std::{collections::BTreeMap, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{AsRefStr, Display, VariantArray, VariantNames};

use crate::text::key;

/// The header of the column that holds each field, or `""` to leave the field out.
pub type Mapping = BTreeMap<Field, String>;

/// In place of `""`, for `opt_out` and `subscribed`: some clients send that for all they leave alone.
pub const UNREAD: &str = "(none)";

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
// The same words, for messages and for matching headers.
#[derive(AsRefStr, Display, VariantArray, VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
// Inline, so that a `Mapping` is a plain object with a property for each field.
#[schemars(inline)]
pub enum Field {
    Email,
    FirstName,
    LastName,
    FullName,
    Company,
    Title,
    Website,
    LinkedinUrl,
    Country,
    Consent,
    OptOut,
    Subscribed,
}

impl Field {
    pub const ALL: &[Self] = <Self as VariantArray>::VARIANTS;

    /// How well a header fits this field, by its key: 0 is best. Two that tie raise a question.
    pub(super) fn rank(self, key: &str) -> Option<usize> {
        let tier = |key: &str| self.headers().iter().position(|tier| tier.contains(&key));
        // Pipedrive writes `Person - Name`.
        let bare =
            || ["person", "contact", "lead", "prospect"].iter().find_map(|it| key.strip_prefix(it));
        tier(key).map(|tier| 2 * tier).or_else(|| Some(2 * tier(bare()?)? + 1))
    }

    pub(super) fn is_known(key: &str) -> bool {
        Self::ALL.iter().any(|field| field.rank(key).is_some())
    }

    #[rustfmt::skip]
    fn headers(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::Email => &[
                &["email", "emails", "emailaddress", "emailaddresses", "workemail", "businessemail",
                  "personalemail", "contactemail", "primaryemail", "email1", "email1value",
                  "emailadresse", "adresseemail", "emailadres", "courriel", "correoelectronico",
                  "emailwork"],
                &["mail", "epost", "correo", "mailadresse", "mailadres", "adressemail"],
            ],
            Self::FirstName => &[
                &["firstname", "givenname", "forename", "vorname", "prenom", "fornavn", "voornaam"],
                &["first", "fname", "fornamn", "imie"],
            ],
            Self::LastName => &[
                &["lastname", "familyname", "surname", "nachname", "nomdefamille", "efternavn",
                  "achternaam", "apellido", "apellidos", "familienname", "cognome", "sobrenome",
                  "efternamn", "etternavn", "nazwisko"],
                &["last", "lname"],
            ],
            Self::FullName => &[
                &["fullname", "contactname", "personname", "nomcomplet", "nombrecompleto",
                  "vollstandigername", "volledigenaam", "fuldenavn"],
                &["name", "displayname", "navn", "naam", "nom", "nombre", "nome", "namn"],
            ],
            Self::Company => &[
                &["company", "companyname", "organization", "organisation", "organizationname",
                  "organisationname", "organization1name", "firma", "unternehmen", "entreprise",
                  "societe", "empresa", "virksomhed", "bedrijf"],
                &["associatedcompany", "accountname", "employer"],
                &["companynameforemails"],
            ],
            // Beside `Job Title`, a `Title` is Mr or Dr.
            Self::Title => &[
                &["jobtitle", "position", "organizationtitle", "organization1title"],
                &["title"],
                &["role", "stilling", "fonction", "functie", "cargo"],
            ],
            Self::Website => &[
                &["website", "websiteurl", "companywebsite", "website1value", "webseite",
                  "organizationwebsite"],
                &["companydomain", "companydomainname", "domain"],
                &["url"],
            ],
            Self::LinkedinUrl => &[
                &["linkedin", "linkedinurl", "personlinkedinurl", "linkedinprofile",
                  "linkedinprofileurl"],
            ],
            Self::Country => &[
                &["country", "countryregion", "countryname", "address1country", "land", "pays",
                  "pais", "paese", "kraj", "landregion", "paysregion", "paisregion",
                  "countryorregion", "countryterritory", "countryofresidence"],
                &["mailingcountry", "businesscountry", "businesscountryregion", "workcountry",
                  "addresscountry", "address1countryregion", "postaladdresscountry",
                  "locationcountry", "landregiongeschaftlich"],
                &["countrycode", "mailingcountrycode", "countryiso", "countryisocode",
                  "landercode", "landcode", "landekode", "codepays", "codigodepais"],
                &["homecountry", "homecountryregion"],
                &["billingcountry"],
                &["shippingcountry", "othercountry", "othercountryregion"],
                &["companycountry", "organizationcountry", "accountcountry", "hqcountry"],
            ],
            Self::Consent => &[&["consentbasis"]],
            // A file may have several of each, which `Marks` finds.
            Self::OptOut | Self::Subscribed => &[],
        }
    }
}

impl FromStr for Field {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|field| key(field.as_ref()) == key(text)).ok_or_else(|| {
            format!("{text:?} is not a field: use {}", <Self as VariantNames>::VARIANTS.join(", "))
        })
    }
}
