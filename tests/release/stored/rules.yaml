version: 1
required:
- case
costs:
  pension: 5
rules:
  home_aid:
  - pension <= 30000 and age >= 80
  - lost_abilities >= 2 unless in_care_home
  rent_aid:
  - tenure in [rented, "rent controlled"] and (blind or applied < 2026-01-01)
  local:
  - district = "007"
  - district = north-east
  - '"post code" != LS6'
  mover:
  - not blind and tenure not in [owned]
  newsletter:
  - always unless age < 18
