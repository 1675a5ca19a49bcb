# An illustration, not advice: three of Philadelphia's benefits for homeowners. A model wrote these
# rules from a summary of Code for Philly's Benefit Decision Toolkit.
version: 2

fields:
  born: date
  spouse_born: date

define:
  homeowner: lives_in_philadelphia and owner_occupant
  age_this_year: age(born, 2026-12-31)

rules:
  homestead_exemption: homeowner and not has_tax_abatement unless has_homestead_exemption
  payment_agreement: homeowner and tax_delinquent unless has_payment_agreement
  senior_tax_freeze:
    - homeowner and
      (age_this_year >= 65 or age(spouse_born, 2026-12-31) >= 65 or
       age_this_year >= 50 and late_spouse_age >= 65)
      unless has_tax_freeze
