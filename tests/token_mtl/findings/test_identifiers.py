"""All numbers and keys here are made up, or are their issuers' published test values."""

import random
import string

import pytest

from token_mtl.identifiers.scan import find_identifiers


def found(text):
    return [(aspect, text[start:end]) for aspect, start, end in find_identifiers(text)]


def random_text(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


IDENTIFIERS = {
    "contact": [
        "+44 7911 123456",
        "+44 (0)20 7946 0958",
        "07700 900123",
        "(212) 555-0164",
        "1-202-555-0143",
        "415.555.0132",
        "312 555 0119",
        "202-555-0143 x204",
        "202–555–0143",
        "06 12 34 56 78",
        "06.12.34.56.78",
        "0171/2345678",
        "06-12345678",
        "612 345 678",
        "(11) 98765-4321",
        "+7 (912) 345-67-89",
        "0049 30 901820",
        "98765 43210",
        "jo.marsh+cats@example.co.uk",
        "renée@exemple.fr",
        "jo.marsh [at] example [dot] com",
        "jo dot marsh at example dot com",
        "jo(at)example(dot)org",
        "JO AT EXAMPLE DOT COM",
        "jomarsh84 at gmail",
        "ana arroba ejemplo punto es",
        "jo @ example . com",
        "203.0.113.42",
        "2001:db8:85a3::8a2e:370:7334",
    ],
    "payment_details": [
        "4111 1111 1111 1111",
        "5555-5555-5555-4444",
        "4012888888881881",
        "3782 822463 10005",
        "DE89 3704 0044 0532 0130 00",
        "GB82WEST12345698765432",
        "nl91 abna 0417 1643 00",
        "FR14 2004 1010 0505 0001 3M02 606",
    ],
    "official_id": [
        "536-90-4399",
        "12345678Z",
        "X2482300W",
        "390.533.447-05",
        "RCCMNL83S18D969H",
        "2 95 10 99 126 111 93",
        "AB 12 34 56 C",
        "2341 2341 2346",
        "360426199101010071",
    ],
    "credential": [
        "AKIA" + "IOSFODNN7EXAMPLE",
        "ghp_" + random_text(36),
        "sk-proj-" + random_text(48),
        "hf_" + random_text(34, string.ascii_letters),
        "AIza" + random_text(35),
        "postgres://admin:hunter2@db.example.com/main",
    ],
}
CASES = [(aspect, value) for aspect, values in IDENTIFIERS.items() for value in values]
SETTINGS = ["{}", "ok so {}, see you", "Вот: {}.", "我的是{}谢谢", "here ({}) for later"]


@pytest.mark.parametrize(("aspect", "value"), CASES)
def test_an_identifier_is_found_exactly_in_any_language(aspect, value):
    for setting in SETTINGS[:4] if "://" in value else SETTINGS:
        if "://" not in value or setting == "{}":
            assert found(setting.format(value)) == [(aspect, value)], setting


@pytest.mark.parametrize(
    ("text", "aspect", "value"),
    [
        ("my SSN is 123-45-6789", "official_id", "123-45-6789"),
        ("passport no. C03005988, expires soon", "official_id", "C03005988"),
        ("mijn BSN is 111222333", "official_id", "111222333"),
        ("NHS number: 943 476 5919", "official_id", "943 476 5919"),
        ("my card number is 4111 1111 1111 1112", "payment_details", "4111 1111 1111 1112"),
        ("account number 12345678", "payment_details", "12345678"),
        ("text me on 555-0143", "contact", "555-0143"),
        ("To order call 202-555-0143", "contact", "202-555-0143"),
        ("https://wa.me/447911123456", "contact", "447911123456"),
        ("email me at jo at example.com", "contact", "jo at example.com"),
        (
            "api key: 9f86d081884c7d659a2feaa0c55ad015",
            "credential",
            "9f86d081884c7d659a2feaa0c55ad015",
        ),
        (
            "DE89 3704 0044 0532 0130 00 for the rent",
            "payment_details",
            "DE89 3704 0044 0532 0130 00",
        ),
    ],
)
def test_the_words_around_a_number_count(text, aspect, value):
    assert found(text) == [(aspect, value)]


def test_two_numbers_side_by_side():
    assert found("07700 900123 / 07700 900456") == [
        ("contact", "07700 900123"),
        ("contact", "07700 900456"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "order number 4111111111111111 has shipped",
        "Order #112-9876543-1234567",
        "tracking: 0123456789",
        "Bestellnummer 0171234567",
        "ISBN 978-0-306-40615-7",
        "try 0-306-40615-2 or 9780306406157",
        "4111 1111 1111 1112",
        "GB83WEST12345698765432",
        "on 2024-05-04 12:30, 04.05.2024 and 04/05/24 10",
        "call it 1999-2004",
        "open 0900-1700",
        "pi is 3.14159265358",
        "$2125550164 in debt, 612 345 678 people, 612.345.678",
        "scores were 12 15 18 21 9",
        "https://example.com/status/4012888888881881",
        "upgraded to version 10.0.19.4 from 1.2.0.4",
        "ping 127.0.0.1 with mask 255.255.255.0",
        "the helpline is 1-800-273-8255",
        "look at example.com or shop at example dot com",
        "we are home at this point in the year",
        "meet me at noon. It is fine",
        "we met at school.So fun",
        "thanks @jo@example.social and @sam",
        "commit 9f86d081884c7d659a2feaa0c55ad0159f86d081",
        "#ThisIsAVeryLongHashtagAboutNothing my_very_long_variable_name_2",
        "https://youtu.be/watch?v=" + random_text(30),
        "my passport is 10 years old",
    ],
)
def test_other_numbers_and_words_are_none(text):
    assert found(text) == []


@pytest.mark.parametrize("seed", range(20))
def test_a_card_is_found_exactly_when_its_check_digit_is_right(seed):
    digits = [4, *random.Random(seed).choices(range(10), k=14)]
    doubled = [sum(divmod(2 * digit, 10)) for digit in digits[::2]]
    right = -(sum(doubled) + sum(digits[1::2])) % 10
    for last in range(10):
        number = "".join(map(str, [*digits, last]))
        assert found(number) == ([("payment_details", number)] if last == right else [])
