"""Invented texts."""

import random

NOTES = [
    "I am allergic to penicillin",
    "Works as a nurse in Leeds",
    "We deploy on Tuesdays",
    "Has a beagle called Biscuit",
    "Prefers tea to coffee",
    "Is vegetarian and loves Thai curry",
    "Meets Zoë at the café on Fridays",
    "The car is a blue estate with a tow bar",
    "Learning Portuguese for a trip to Lisbon",
    "The mortgage is fixed until 2031",
    "Runs 5 km before breakfast",
    "Uses dark mode in every editor",
]

_WHO = ["The committee", "A supplier", "The auditor", "Our landlord", "The night shift"]
_DID = ["reviewed", "postponed", "approved", "questioned", "summarised", "misplaced"]
_WHAT = ["the budget", "an invoice", "the seating plan", "the quarterly figures", "a contract"]


def filler(count, seed=0):
    """Distinct sentences about nothing that a test asks for."""
    pick = random.Random(seed).choice
    return [f"{pick(_WHO)} {pick(_DID)} {pick(_WHAT)} as item {seed}{n}." for n in range(count)]
