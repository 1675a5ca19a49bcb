# An illustration, not advice: who may get two French benefits, before the means test. A model wrote
# these rules from a summary of OpenFisca-France.
version: 2

fields:
  age: whole number from 0 to 130
  dependency_group: whole number from 1 to 6
  incapacity_percent: number from 0 to 100

rules:
  apa: age >= 60 and dependency_group in [1..4]
  aah:
    - (incapacity_percent >= 80 or
       incapacity_percent >= 50 and lasting_work_restriction and not past_retirement_age) and
      (age >= 20 or age >= 16 and not dependent_child)
