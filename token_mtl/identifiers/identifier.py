"""An identifier's place in a text, and the aspect that it reveals."""

from typing import NamedTuple

CONTACT = "contact"
OFFICIAL_ID = "official_id"
PAYMENT_DETAILS = "payment_details"
CREDENTIAL = "credential"
IDENTIFIER_ASPECTS = (CONTACT, OFFICIAL_ID, PAYMENT_DETAILS, CREDENTIAL)

# Unlike \b, these let a number touch a script that is written without spaces. They rule out a
# number that is part of a word, a price, a decimal or a longer code.
START = r"(?<![A-Za-z0-9_$€£¥₹])(?<![0-9][.,/-])"
END = r"(?![A-Za-z0-9_%]|[.,-][0-9])"


class Identifier(NamedTuple):
    aspect: str
    start: int
    end: int
