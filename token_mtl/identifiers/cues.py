"""The words that say what kind of number follows, in the ready-made detector's languages."""

import re

_LOOK_BACK = 60

# Words that can stand between a number's name and the number, as in "passport no. is".
_LINKING = (
    r"(?:[\s:#=.,'’\"(-]|\b(?:numbers?|num|no|nr|nummer|n[uú]m[eé]ro|code|id|card|s|is|was|it|"
    r"es|est|ist|lautet|[eéè]|de|del|do|di|n)\b|n?[º°])*$"
)


def _directly_before(names: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{names})(?:nummer|nr)?{_LINKING}", re.IGNORECASE)


_REFERENCE = _directly_before(
    r"order|tracking|invoice|receipt|ticket|booking|reservation|confirmation|ref|reference|case|"
    r"parcel|package|shipment|serial|model|part|item|product|sku|isbn(?:-1[03])?|issn|ean|upc|imei|"
    r"barcode|doi|flight|error|build|version|patent|score|timestamp|transaction|"
    r"pedido|factura|fatura|seguimiento|rastreio|encomenda|reserva|referencia|"
    r"commande|facture|suivi|colis|r[ée]f[ée]rence|r[ée]servation|"
    r"bestell(?:ung)?|rechnungs?|sendungs?|auftrags?|artikel|buchungs?|"
    r"ordine|fattura|spedizione|prenotazione|bestelling|factuur|pakket"
)
_OFFICIAL_ID = _directly_before(
    r"passport|pasaporte|passeport|(?:reise)?pass(?=nummer)|reisepass|passaporte|passaporto|"
    r"paspoort|ssn|social security|my social|itin|national insurance|ni|nino|nhs|medicare|"
    r"national id|tax id|tax file|tfn|social insurance|(?-i:SIN)|driv(?:er'?s?|ing) licen[cs]e|"
    r"aadhaa?r|dni|nie|nif|c[eé]dula|curp|rut|seguridad social|cpf|rg|s[eé]cu(?:rit[eé] sociale)?|"
    r"steuer(?:-?id|identifikations)?|(?:personal)?ausweis|sozialversicherungs|codice fiscale|"
    r"bsn|burgerservice|rijksregister|rijbewijs|pesel|person(?=nummer)|kimlik"
)
_PAYMENT = _directly_before(
    r"(?:credit|debit|bank|my) card|card(?= n)|cc|mastercard|amex|maestro|iban|bank account|acct|"
    r"account(?= n)|routing|sort code|tarjeta|cuenta bancaria|clabe|carte (?:bancaire|bleue)|"
    r"(?:kredit)?karten?|konto|cart[aã]o|carta di credito|rekening|creditcard"
)
_PHONE = re.compile(
    r"\b(?:call|text|ring|phone|tel|cell|mobile?|dial|fax|sms|whats ?app|signal|telegram|reach|"
    r"wa\.me|hmu|contact|my (?:new )?number|"
    r"ll[aá]m|tel[eéf]|m[oó]vil|celular|appel|t[ée]l|portable|ruf|"
    r"anruf|handy|lig[au]|zap|chiam|cellulare|bel|mi(?:o|jn)? n[uú]m|m(?:on|eu|eine) n[uú]m)"
    r"[^0-9.!?]{0,30}\.? ?$",
    re.IGNORECASE,
)
_VERSION = _directly_before(r"v|ver|versi[oó]ne?|vers[aã]o|versie|build|firmware|release|section")
_KEY = re.compile(
    r"(?:key|token|secret|bearer|clave|cl[eé]|schl[uü]ssel|chave|chiave|sleutel)[^\n]{0,20}$",
    re.IGNORECASE,
)


def is_reference(text: str, start: int) -> bool:
    """Whether the number at `start` is called an order number, an ISBN or the like."""
    return _precedes(_REFERENCE, text, start)


def is_official_id(text: str, start: int) -> bool:
    return _precedes(_OFFICIAL_ID, text, start)


def is_payment(text: str, start: int) -> bool:
    return _precedes(_PAYMENT, text, start)


def is_phone(text: str, start: int) -> bool:
    return _precedes(_PHONE, text, start)


def is_version(text: str, start: int) -> bool:
    return _precedes(_VERSION, text, start)


def is_key(text: str, start: int) -> bool:
    return _precedes(_KEY, text, start)


def _precedes(cue: re.Pattern[str], text: str, start: int) -> bool:
    return cue.search(text, max(0, start - _LOOK_BACK), start) is not None
