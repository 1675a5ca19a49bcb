# An illustration, not advice: New York City's benefit screening (ACCESS NYC), with the limits of
# May 2026 in US dollars. A model wrote these rules from a summary of the city's own. Where the
# summary leaves a term open, such as "qualifying child", the definition here is an assumption.
version: 2

required: [case_number]

fields:
  lives_in_nyc: yes/no
  cash_on_hand: number from 0
  owner: yes/no
  renting: yes/no
  in_shelter: yes/no
  rental_type: [NYCHA, market rate, rent controlled, regulated hotel, Section 213, limited dividend,
                Mitchell-Lama, redevelopment company, HDFC, family home, condo]
  members:
    count: 1 to 8
    each:
      age: whole number from 0 to 130
      relation: [head, spouse, partner, child, stepchild, foster child, grandchild, parent,
                 foster parent, stepparent, grandparent, sibling, stepsibling, other relative,
                 boarder, unrelated]
      student: yes/no
      pregnant: yes/no
      unemployed: yes/no
      worked_in_last_18_months: yes/no
      blind: yes/no
      disabled: yes/no
      veteran: yes/no
      on_medicaid: yes/no
      on_disability_medicaid: yes/no
      on_deed: yes/no
      on_lease: yes/no
      incomes:
        count: 0 to 3
        each:
          source: [wages, self-employment, unemployment, cash assistance, child support,
                   disability Medicaid, SSI, Social Security dependent, Social Security disability,
                   Social Security survivor, Social Security retirement, state disability, veteran,
                   pension, deferred compensation, workers compensation, alimony, boarder, gifts,
                   rental, investment]
          amount: number from 0
          frequency: [weekly, biweekly, semimonthly, monthly, yearly]
      expenses:
        count: 0 to 2
        each:
          purpose: [child care, child support, dependent care, rent, medical, heating, cooling,
                    mortgage, utilities, telephone, insurance]
          amount: number from 0
          frequency: [weekly, biweekly, semimonthly, monthly, yearly]

# Every other field costs 1.
costs:
  cash_on_hand: 4
  in_shelter: 3
  members.pregnant: 4
  members.blind: 4
  members.disabled: 4
  members.on_medicaid: 2
  members.on_disability_medicaid: 4
  members.incomes.source: 2
  members.incomes.amount: 5

tables:
  times_a_year: {weekly: 52, biweekly: 26, semimonthly: 24, monthly: 12, yearly: 1}

  earned: [wages, self-employment]
  disability_benefits: [SSI, Social Security disability, veteran, disability Medicaid]
  couple: [head, spouse]
  partners: [head, spouse, partner]
  children: [child, stepchild, foster child]

  # Income limits for a household of 1, 2, 3 and so on. These are for a month.
  snap_200:      [2608, 3525, 4442, 5358, 6275, 7192, 8108, 9025]
  snap_150:      [1957, 2644, 3332, 4019, 4707, 5394, 6082, 6769]
  snap_130:      [1696, 2292, 2888, 3483, 4079, 4675, 5271, 5867]
  cash_family:   [460.1, 574.5, 789, 951.7, 1119.7, 1238.2, 1357.7, 1455.2]
  cash_general:  [398.1, 541.5, 675, 813.7, 955.7, 1063.2, 1214.7, 1330.2]
  energy_limit:  [3473, 4542, 5611, 6680, 7749, 8818, 9018, 9218]
  nyc_care_limit: [2909, 3931, 4953, 5975, 6997, 8019, 9041, 10063]
  infant_limit:  {2: 6156, 3: 7604, 4: 9053, 5: 10501, 6: 11949, 7: 12221, 8: 12493}
  voucher_limit: {2: 6435, 3: 7949.74, 4: 9463.97, 5: 10978.2, 6: 12492.44, 7: 12776.36, 8: 13060.28}

  # These are for a year.
  head_start_limit: [15960, 21640, 27320, 33000, 38680, 44360, 50040, 55720]
  section_8_limit:  [56700, 64800, 72900, 81000, 87500, 94000, 100450, 106950]
  wic_limit:        [29526, 40034, 50542, 61050, 71558, 82066, 92574, 103082]
  older_jobs_limit: [19563, 26438, 33313, 40188, 47063, 53938, 60813, 67688]
  food_box_limit:   [23940, 32460, 40980, 49500, 58020, 66540, 75060, 83580]
  youth_limit:      [15060, 20440, 25820, 31200, 36580, 41960, 47340, 52720]
  nurse_limit:      [34900, 47165, 59430, 71695, 83960, 96225, 108490, 120755, 133020]
  fares_limit:      [23475, 31725, 39975, 48225, 56475, 64725, 72975, 81225]
  home_care_limit:  [22025, 29864, 37702, 45540, 53379, 61217, 69056, 76894]
  lifeline_limit:   [21128, 28553, 35978, 43403, 50828, 58253, 65678, 73103]
  housing_limit:    [179355, 205095, 230670, 256245, 276705, 297165, 317790, 338250]

  # By the number of qualifying children.
  credit_limit_married: {1: 57554, 2: 64430, 3..8: 68675}
  credit_limit_single:  {1: 50434, 2: 57310, 3..8: 61555}

define:
  # Of one income or expense
  yearly: amount * times_a_year[frequency]

  # Of one member
  own_income: sum(incomes, yearly)
  own_earnings: sum(incomes where source in earned, yearly)
  works: some(incomes where source in earned)
  gets_ssi: some(incomes where source = SSI)
  gets_cash_assistance: some(incomes where source = "cash assistance")
  insured: on_medicaid or on_disability_medicaid
  impaired: disabled or blind
  at_risk: relation = "foster child" or impaired or pregnant or (relation = head and has_child)

  # Of the household
  income: sum(members, own_income)
  monthly_income: income / 12
  couple_earnings: sum(members where relation in couple, own_earnings)
  owners_income: sum(members where on_deed, own_income)
  snap_income: (income - sum(members.expenses where purpose = "child support", yearly)) / 12
  counted_income: monthly_income - 150 * count(members where works)
  married: some(members where relation = spouse)
  has_child: some(members where relation in children)
  qualifying_children: count(members where relation in children and (age < 19 or student and age < 24))
  pays_for_care: some(members.expenses where purpose in ["child care", "dependent care"])
  on_cash_assistance: some(members where gets_cash_assistance)
  on_ssi: some(members where gets_ssi)
  in_public_housing: renting and rental_type = NYCHA
  youth_hardship: in_shelter or on_cash_assistance or on_ssi or income <= youth_limit[members]
  couple_credit_limit:
    first match:
      qualifying_children >= 1 and married: credit_limit_married[qualifying_children]
      qualifying_children >= 1: credit_limit_single[qualifying_children]
      some(members where relation in couple and age in [25..64]): if(married, 26214, 19104)
      otherwise: 0

rules:
  # Food
  snap:
    - every(members, gets_ssi or gets_cash_assistance)
    - snap_income <= snap_200[members] and (pays_for_care or some(members where age >= 60 or impaired))
    - snap_income <= snap_150[members] and some(members where works)
    - snap_income <= snap_130[members]
  wic:
    - some(members where pregnant or age < 5) and
      (income <= wic_limit[members] or some(members where insured) or on_cash_assistance)
  senior_food_boxes: lives_in_nyc and some(members where age >= 60) and income <= food_box_limit[members]
  summer_meals: some(members where age < 19)

  # Money and taxes
  cash_assistance:
    - lives_in_nyc and counted_income < cash_family[members] and some(members where age <= 18 or pregnant)
    - lives_in_nyc and counted_income < cash_general[members]
  child_tax_credit: some(members where age < 17) and 2500 <= income <= if(married, 400000, 200000)
  dependent_care_credit: some(members where age < 13 or impaired) and pays_for_care and couple_earnings > 0
  earned_income_credit:
    - sum(members.incomes where source in [investment, rental], yearly) <= 11950 and
      (0 < couple_earnings <= couple_credit_limit or
       some(members where relation not in couple and age in [25..64] and 0 < own_earnings <= 19104))
  free_tax_preparation:
    - lives_in_nyc and income <= 68000
    - lives_in_nyc and income <= 97000 and members > 1 and has_child
  heating_assistance:
    - on_cash_assistance
    - members = 1 and on_ssi
    - monthly_income <= energy_limit[members]
  cooling_assistance: heating_assistance

  # Housing
  section_8:
    - lives_in_nyc and some(members where relation = head and age >= 18) and
      income <= section_8_limit[members]
  housing_connect:
    - some(members where age >= 18) and cash_on_hand <= 256245 and income <= housing_limit[members]
  senior_rent_freeze:
    - lives_in_nyc and renting and
      rental_type in ["rent controlled", HDFC, "regulated hotel", Mitchell-Lama, "Section 213"] and
      some(members where relation = head and age >= 62 and on_lease) and
      sum(members.incomes where source != gifts, yearly) <= 50000
  disability_rent_freeze:
    - lives_in_nyc and renting and income <= 50000 and
      rental_type in ["rent controlled", HDFC, Mitchell-Lama, "Section 213"] and
      some(members where relation = head and age >= 18 and on_lease and
           some(incomes where source in disability_benefits))
  school_tax_relief: lives_in_nyc and owner and owners_income <= 500000
  senior_homeowner_exemption:
    - lives_in_nyc and owner and owners_income <= 58399 and some(members where on_deed and age >= 65)
  disabled_homeowner_exemption:
    - lives_in_nyc and owner and owners_income <= 58399 and
      some(members where on_deed and
           (impaired or some(incomes where source in [SSI, "Social Security disability"])))
  veteran_property_exemption: lives_in_nyc and owner and some(members where on_deed and veteran)

  # Children and young people
  infant_care:
    - lives_in_nyc and some(members where age <= 5) and
      sum(members where relation in couple or age < 18, own_income) / 12 <= infant_limit[members]
  head_start:
    - some(members where age <= 5) and income <= head_start_limit[members]
    - lives_in_nyc and (on_cash_assistance or on_ssi or some(members where relation = "foster child"))
  pre_kindergarten: lives_in_nyc and some(members where age in [3..4])
  after_school: lives_in_nyc and some(members where student and age in [5..21])
  child_care_voucher:
    - some(members where age <= 13 or age <= 19 and impaired) and
      (on_cash_assistance or
       sum(members where relation in partners, own_income) / 12 <=
         voucher_limit[count(members where relation in partners or relation in children)])
  summer_youth_employment: lives_in_nyc and some(members where age in [14..24])
  learn_and_earn: lives_in_nyc and some(members where age in [14..21] and (at_risk or youth_hardship))
  train_and_earn:
    - lives_in_nyc and
      some(members where age in [16..24] and unemployed and not student and (at_risk or youth_hardship))

  # Work
  unemployment_insurance: some(members where unemployed and worked_in_last_18_months)
  older_adult_employment:
    - some(members where age >= 55 and unemployed) and income <= older_jobs_limit[members]
  workforce1: some(members where age >= 18)

  # Health, travel and staying in touch
  nurse_family_partnership:
    - some(members where pregnant) and
      (some(members where insured) or income <= nurse_limit[members + count(members where pregnant)])
  nyc_care:
    - lives_in_nyc and some(members where not insured) and monthly_income <= nyc_care_limit[members]
  home_care:
    - some(members where (impaired or age >= 65) and
           (some(members where insured) or income <= home_care_limit[members] or own_earnings <= 22025))
  fair_fares: lives_in_nyc and some(members where age in [18..64]) and income <= fares_limit[members]
  city_id: lives_in_nyc and some(members where age >= 10)
  lifeline_phone:
    - some(members where insured)
    - some(members.incomes where source in [veteran, SSI, "Social Security survivor", "disability Medicaid"])
    - in_public_housing
    - income <= lifeline_limit[members]
  free_internet: in_public_housing
