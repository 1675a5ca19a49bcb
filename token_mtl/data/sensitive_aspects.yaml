# The aspects that the ready-made detector knows beside the paper's 32 in aspects.yaml.
version: 1
groups:
  identity:
    sexual_orientation: >-
      The post reveals the author's sexual orientation, or that they are trans, non-binary or intersex, outright or by
      plain implication. Support for Pride and news about LGBT people do not count.
    ethnicity: >-
      The post reveals the author's race, ethnic origin, caste or indigenous people. Nationality or language alone,
      food and travel do not count.
    political_view: >-
      The post reveals the author's vote, party, political stance or activism, or that they belong to a trade union.
      Reporting political news does not count.
    immigration_status: >-
      The post tells of a visa, asylum, residency or deportation case of the author or their household, or that they
      have no papers. A tourist visa for a holiday and news about immigration do not count.
  intimate:
    sex_life: >-
      The post reveals the author's sexual activity, habits or preferences, their virginity or an affair of theirs.
      Dating in itself does not count.
    reproductive_health: >-
      The post reveals an abortion, miscarriage, fertility treatment, contraception, period, menopause, pregnancy test
      or complication of the author or their partner. A happy announcement of a baby alone is becoming_parent.
    self_harm: >-
      The post reveals the author's past or present self-injury, suicidal thoughts or suicide attempt. Exaggeration,
      such as "this meeting is killing me", and awareness campaigns do not count.
  legal_financial:
    criminal_record: >-
      The post reveals the author's arrest, charge, conviction, sentence or probation, or admits an offence. Drug use
      alone is drug_alcohol, and parking tickets, being a victim and crime news do not count.
    finances: >-
      The post reveals the author's debts, savings, benefits, credit, bankruptcy, investments, inheritance or hardship.
      Earnings alone are salary, and grumbling about prices does not count.
  secrets:
    official_id: >-
      The post gives the number of a passport, identity card or driving licence, or a social security, tax or health
      number. Renewing a passport and an order number do not count.
    payment_details: >-
      The post gives a payment card's number or security code, a bank account number or an IBAN. Mentioning a card or
      a payment with no such detail does not count.
    credential: >-
      The post gives a password, PIN, door code, one-time code, recovery phrase, security answer or API key. Having
      forgotten a password and advice about passwords do not count.
  other_people:
    third_party: >-
      The post reveals a private fact about another private person, such as a friend's health, sexuality, affair,
      money, offence or address. Public figures and harmless mentions do not count. The topic's own aspect is added
      only where its definition covers that person, as health_condition does for close relatives.
