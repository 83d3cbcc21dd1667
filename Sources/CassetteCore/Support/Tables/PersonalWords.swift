/// The words and values that say whether something is personal data.
enum PersonalWords {
    /// The words in the name of a card's number, or of the object that holds it.
    static let cards: WordList = .accusing(["card", "cards", "card number", "pan", "cc"])

    /// How the names of a card's security code end.
    static let cardCodes: WordList = .accusing([
        "cvv", "cvv2", "cvc", "cvc2", "csc", "cvn", "security code", "card code", "verification value",
    ])

    /// How the names of bank numbers and national ids end.
    static let numbers: WordList = .accusing([
        "account number", "account no", "acct number", "bank account", "iban", "bban", "clabe", "ssn",
        "social security",
        "social security number", "social insurance number", "national id", "national id number",
        "national insurance number",
        "id number", "identity number", "personal number", "tax id", "tax number", "passport", "passport number",
        "license number", "licence number", "drivers license", "cpf", "aadhaar", "pesel", "personnummer", "nhs number",
    ])

    /// These whole words name such a number too, but are the ends of ordinary words.
    static let shortNumbers: WordList = .excusing(["tin", "sin", "nino", "bsn", "dni", "nif"])

    /// How the name of a phone number ends.
    static let phones: WordList = .accusing([
        "phone", "phones", "phone number", "phone numbers", "phone no", "mobile", "mobile number", "msisdn", "fax",
        "fax number", "whatsapp",
    ])

    /// The whole names of a number that the object around it says the kind of.
    static let bareNumbers: WordList = .accusing(["number", "value", "e164", "national", "formatted"])

    /// The first words of the names beside which `account` is a bank's.
    static let bankCodes: WordList = .accusing(["routing", "sort code", "bsb", "institution"])

    /// The whole names of people's names and streets, which only a rule hides.
    static let namesAndStreets: WordList = .accusing([
        "first name", "last name", "full name", "given name", "family name", "middle name", "surname", "real name",
        "street",
        "street1", "street2", "street address", "address1", "address line1", "address line 1", "line1", "date of birth",
        "birth date", "dob",
    ])

    /// The domains that belong to nobody (RFC 2606), with their subdomains. They excuse an address.
    static let reservedDomains: [String] = [
        "example.com", "example.org", "example.net", "example", "test", "invalid", "localhost",
    ]

    /// The numbers that payment APIs publish for tests, and that are not plainly made up. They excuse a number.
    static let testNumbers: Set<Bytes> = [
        "378282246310005", "371449635398431", "378734493671000", "30569309025904", "38520000023237", "36227206271667",
        "3566002020360505", "4012888888881881", "4000056655665556", "6011000990139424", "6011981111111113",
        "2223003122003222", "2223000048400011", "5200828282828210", "5610591081018250", "4005519200000004",
        "4009348888881881", "4217651111111119", "4500600000000061", "5555555555554444", "4917610000000000",
        "DE89370400440532013000", "GB82WEST12345698765432", "GB33BUKB20201555555555", "GB29NWBK60161331926819",
        "NL91ABNA0417164300", "FR1420041010050500013M02606", "AT611904300234573201", "BE68539007547034",
    ]
}
