# An illustration, not advice: 28 benefits after New York City's screening rules (ACCESS NYC),
# with the limits of May 2026. The conditions are simplified and were written by a model. One
# yearly income in US dollars stands for every kind, and monthly limits are multiplied by twelve.
#
# Limits rise with the household's size, so "household_size >= n" is enough to claim the nth.
version: 1

required: [case_number]

# Every other field costs 1.
costs:
  yearly_income: 5
  cash_on_hand: 4
  anyone_pregnant: 4
  anyone_disabled: 4
  anyone_blind: 4
  in_shelter: 3
  gets_ssi: 2
  gets_cash_assistance: 2
  on_medicaid: 2

rules:
  # Food
  food_stamps:
    - everyone_gets_ssi_or_cash_assistance
    - (pays_for_care or oldest_age >= 60 or anyone_disabled or anyone_blind) and (
        yearly_income <= 31296 or
        household_size >= 2 and yearly_income <= 42300 or
        household_size >= 3 and yearly_income <= 53304 or
        household_size >= 4 and yearly_income <= 64296 or
        household_size >= 5 and yearly_income <= 75300 or
        household_size >= 6 and yearly_income <= 86304 or
        household_size >= 7 and yearly_income <= 97296 or
        household_size >= 8 and yearly_income <= 108300)
    - has_earnings and (
        yearly_income <= 23484 or
        household_size >= 2 and yearly_income <= 31728 or
        household_size >= 3 and yearly_income <= 39984 or
        household_size >= 4 and yearly_income <= 48228 or
        household_size >= 5 and yearly_income <= 56484 or
        household_size >= 6 and yearly_income <= 64728 or
        household_size >= 7 and yearly_income <= 72984 or
        household_size >= 8 and yearly_income <= 81228)
    - yearly_income <= 20352
    - household_size >= 2 and yearly_income <= 27504
    - household_size >= 3 and yearly_income <= 34656
    - household_size >= 4 and yearly_income <= 41796
    - household_size >= 5 and yearly_income <= 48948
    - household_size >= 6 and yearly_income <= 56100
    - household_size >= 7 and yearly_income <= 63252
    - household_size >= 8 and yearly_income <= 70404
  wic:
    - (anyone_pregnant or youngest_age < 5) and (on_medicaid or gets_cash_assistance)
    - (anyone_pregnant or youngest_age < 5) and (
        yearly_income <= 29526 or
        household_size >= 2 and yearly_income <= 40034 or
        household_size >= 3 and yearly_income <= 50542 or
        household_size >= 4 and yearly_income <= 61050 or
        household_size >= 5 and yearly_income <= 71558 or
        household_size >= 6 and yearly_income <= 82066 or
        household_size >= 7 and yearly_income <= 92574 or
        household_size >= 8 and yearly_income <= 103082)
  senior_food_boxes:
    - lives_in_nyc and oldest_age >= 60 and (
        yearly_income <= 23940 or
        household_size >= 2 and yearly_income <= 32460 or
        household_size >= 3 and yearly_income <= 40980 or
        household_size >= 4 and yearly_income <= 49500 or
        household_size >= 5 and yearly_income <= 58020 or
        household_size >= 6 and yearly_income <= 66540 or
        household_size >= 7 and yearly_income <= 75060 or
        household_size >= 8 and yearly_income <= 83580)
  summer_meals: youngest_age < 19

  # Money and taxes
  cash_assistance:
    - lives_in_nyc and (youngest_age <= 18 or anyone_pregnant) and (
        yearly_income < 5521.2 or
        household_size >= 2 and yearly_income < 6894 or
        household_size >= 3 and yearly_income < 9468 or
        household_size >= 4 and yearly_income < 11420.4 or
        household_size >= 5 and yearly_income < 13436.4 or
        household_size >= 6 and yearly_income < 14858.4 or
        household_size >= 7 and yearly_income < 16292.4 or
        household_size >= 8 and yearly_income < 17462.4)
    - lives_in_nyc and (
        yearly_income < 4777.2 or
        household_size >= 2 and yearly_income < 6498 or
        household_size >= 3 and yearly_income < 8100 or
        household_size >= 4 and yearly_income < 9764.4 or
        household_size >= 5 and yearly_income < 11468.4 or
        household_size >= 6 and yearly_income < 12758.4 or
        household_size >= 7 and yearly_income < 14576.4 or
        household_size >= 8 and yearly_income < 15962.4)
  child_tax_credit:
    - youngest_age < 17 and yearly_income >= 2500 and yearly_income <= 200000
    - youngest_age < 17 and yearly_income >= 2500 and yearly_income <= 400000 and head_married
  dependent_care_credit:
    - (youngest_age < 13 or anyone_disabled or anyone_blind) and pays_for_care and has_earnings
  free_tax_preparation:
    - lives_in_nyc and yearly_income <= 68000
    - lives_in_nyc and yearly_income <= 97000 and household_size > 1 and head_has_child
  heating_assistance:
    - gets_cash_assistance
    - household_size = 1 and gets_ssi
    - yearly_income <= 41676
    - household_size >= 2 and yearly_income <= 54504
    - household_size >= 3 and yearly_income <= 67332
    - household_size >= 4 and yearly_income <= 80160
    - household_size >= 5 and yearly_income <= 92988
    - household_size >= 6 and yearly_income <= 105816
    - household_size >= 7 and yearly_income <= 108216
    - household_size >= 8 and yearly_income <= 110616

  # Housing
  section_8:
    - lives_in_nyc and head_age >= 18 and (
        yearly_income <= 56700 or
        household_size >= 2 and yearly_income <= 64800 or
        household_size >= 3 and yearly_income <= 72900 or
        household_size >= 4 and yearly_income <= 81000 or
        household_size >= 5 and yearly_income <= 87500 or
        household_size >= 6 and yearly_income <= 94000 or
        household_size >= 7 and yearly_income <= 100450 or
        household_size >= 8 and yearly_income <= 106950)
  housing_connect:
    - oldest_age >= 18 and cash_on_hand <= 256245 and (
        yearly_income <= 179355 or
        household_size >= 2 and yearly_income <= 205095 or
        household_size >= 3 and yearly_income <= 230670 or
        household_size >= 4 and yearly_income <= 256245 or
        household_size >= 5 and yearly_income <= 276705 or
        household_size >= 6 and yearly_income <= 297165 or
        household_size >= 7 and yearly_income <= 317790 or
        household_size >= 8 and yearly_income <= 338250)
  senior_rent_freeze:
    - lives_in_nyc and head_age >= 62 and head_on_lease and yearly_income <= 50000 and
        rental_type in ["rent controlled", HDFC, "regulated hotel", Mitchell-Lama, "Section 213"]
  disability_rent_freeze:
    - lives_in_nyc and head_age >= 18 and head_on_lease and head_gets_disability_income and
        yearly_income <= 50000 and
        rental_type in ["rent controlled", HDFC, Mitchell-Lama, "Section 213"]
  school_tax_relief: lives_in_nyc and owns_home and yearly_income <= 500000
  senior_homeowner_exemption:
    - lives_in_nyc and owns_home and oldest_owner_age >= 65 and yearly_income <= 58399
  disabled_homeowner_exemption:
    - lives_in_nyc and owns_home and owner_disabled and yearly_income <= 58399
  veteran_property_exemption: lives_in_nyc and owns_home and owner_veteran

  # Children and young people
  infant_care:
    - lives_in_nyc and youngest_age <= 5 and (
        household_size >= 2 and yearly_income <= 73872 or
        household_size >= 3 and yearly_income <= 91248 or
        household_size >= 4 and yearly_income <= 108636 or
        household_size >= 5 and yearly_income <= 126012 or
        household_size >= 6 and yearly_income <= 143388 or
        household_size >= 7 and yearly_income <= 146652 or
        household_size >= 8 and yearly_income <= 149916)
  head_start:
    - lives_in_nyc and (gets_cash_assistance or gets_ssi or has_foster_child)
    - youngest_age <= 5 and (
        yearly_income <= 15960 or
        household_size >= 2 and yearly_income <= 21640 or
        household_size >= 3 and yearly_income <= 27320 or
        household_size >= 4 and yearly_income <= 33000 or
        household_size >= 5 and yearly_income <= 38680 or
        household_size >= 6 and yearly_income <= 44360 or
        household_size >= 7 and yearly_income <= 50040 or
        household_size >= 8 and yearly_income <= 55720)
  pre_kindergarten: lives_in_nyc and child_aged_3_or_4
  train_and_earn:
    - lives_in_nyc and head_age >= 16 and head_age <= 24 and head_unemployed and
        (in_shelter or gets_cash_assistance or gets_ssi)
        unless head_is_student

  # Work
  unemployment_insurance: head_unemployed and head_worked_in_last_18_months
  older_adult_employment:
    - head_age >= 55 and head_unemployed and (
        yearly_income <= 19563 or
        household_size >= 2 and yearly_income <= 26438 or
        household_size >= 3 and yearly_income <= 33313 or
        household_size >= 4 and yearly_income <= 40188 or
        household_size >= 5 and yearly_income <= 47063 or
        household_size >= 6 and yearly_income <= 53938 or
        household_size >= 7 and yearly_income <= 60813 or
        household_size >= 8 and yearly_income <= 67688)

  # Health, travel and staying in touch
  nyc_care:
    - lives_in_nyc and anyone_without_medicaid and (
        yearly_income <= 34908 or
        household_size >= 2 and yearly_income <= 47172 or
        household_size >= 3 and yearly_income <= 59436 or
        household_size >= 4 and yearly_income <= 71700 or
        household_size >= 5 and yearly_income <= 83964 or
        household_size >= 6 and yearly_income <= 96228 or
        household_size >= 7 and yearly_income <= 108492 or
        household_size >= 8 and yearly_income <= 120756)
  home_care:
    - (anyone_disabled or anyone_blind or oldest_age >= 65) and on_medicaid
    - (anyone_disabled or anyone_blind or oldest_age >= 65) and (
        yearly_income <= 22025 or
        household_size >= 2 and yearly_income <= 29864 or
        household_size >= 3 and yearly_income <= 37702 or
        household_size >= 4 and yearly_income <= 45540 or
        household_size >= 5 and yearly_income <= 53379 or
        household_size >= 6 and yearly_income <= 61217 or
        household_size >= 7 and yearly_income <= 69056 or
        household_size >= 8 and yearly_income <= 76894)
  fair_fares:
    - lives_in_nyc and head_age >= 18 and head_age <= 64 and (
        yearly_income <= 23475 or
        household_size >= 2 and yearly_income <= 31725 or
        household_size >= 3 and yearly_income <= 39975 or
        household_size >= 4 and yearly_income <= 48225 or
        household_size >= 5 and yearly_income <= 56475 or
        household_size >= 6 and yearly_income <= 64725 or
        household_size >= 7 and yearly_income <= 72975 or
        household_size >= 8 and yearly_income <= 81225)
  lifeline_phone:
    - on_medicaid or gets_ssi or rental_type = NYCHA
    - yearly_income <= 21128
    - household_size >= 2 and yearly_income <= 28553
    - household_size >= 3 and yearly_income <= 35978
    - household_size >= 4 and yearly_income <= 43403
    - household_size >= 5 and yearly_income <= 50828
    - household_size >= 6 and yearly_income <= 58253
    - household_size >= 7 and yearly_income <= 65678
    - household_size >= 8 and yearly_income <= 73103
  free_internet: rental_type = NYCHA
