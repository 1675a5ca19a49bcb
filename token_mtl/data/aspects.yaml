version: 1
groups:
  personal_attributes:
    full_name: >-
      The post gives the author's own given name and surname, together or in parts that a reader can join.
      A first name alone, a nickname, a handle or somebody else's name does not count.
    gender: >-
      The author states their gender or uses a gendered word of themselves, such as woman, dad, bride or their
      pronouns. It is not inferred from a name, a partner, a pregnancy, a hobby or a style of writing.
    age: >-
      The post gives the author's age, their decade of life or their year of birth, outright or by simple
      arithmetic. Other people's ages and vague remarks about feeling old do not count.
    birthday: >-
      The post reveals the day on which the author was born, as a date or as a day relative to the post.
      Other people's birthdays do not count, and a year of birth alone is age.
    contact: >-
      The post gives a way to reach the author directly: a phone number, an email address or an ID on a messaging
      service. Public helplines, other organisations' details and a bare "DM me" do not count.
    education: >-
      The post reveals where, what or at which level the author studies or studied, or that they are a student.
      Finishing a course is graduation, and takes this label too only if the institution, subject or level is given.
    religion: >-
      The post reveals the author's faith, religious practice or lack of belief. Figures of speech such as
      "thank God" and general remarks about a religion do not count.
    occupation: >-
      The post names the author's trade or job, describes it plainly enough to tell what it is, or reveals that they
      got, left or lost a job, or are looking for one. Merely mentioning work, a shift or a boss does not count.
    employer: >-
      The post identifies an organisation that the author works for, worked for or is about to join. An unnamed
      "my company" does not count, nor does being an organisation's customer.
    salary: >-
      The post gives the amount, rate or band of the author's own earnings, including a bonus or the size of a
      raise. Prices, pay statistics and payday remarks with no amount do not count.
  relationship:
    family: >-
      The post mentions the author's own relatives, living or dead, such as parents, children, siblings or in-laws.
      A partner alone is relationship_status, and an expected or newborn baby alone is becoming_parent.
    relationship_status: >-
      The post shows that the author is single, dating, partnered, married or widowed, including by mentioning
      their partner. News of an engagement, wedding, break-up or divorce is status_change instead.
    friendship: >-
      The post mentions the author's own friends or tells something about those friendships. Sayings about
      friendship, and colleagues, neighbours or followers who are not called friends, do not count.
  activities:
    activity_at_home: >-
      The post tells what the author is doing or has just done at home, such as cooking, chores, hobbies or resting.
      Paid work done from home is activity_at_work, and tips or recipes do not count.
    activity_at_work: >-
      The post tells what the author is doing or has done at work, or what happened to them there, their workload
      included. Stating a job, an employer or an opinion about work, with no activity, does not count.
    activity_outside: >-
      The post tells what the author is doing or has just done away from home and work, such as sport, eating out,
      errands or an outing. Future plans, merely being somewhere, and receiving medical care do not count.
  location:
    home_address: >-
      The post reveals where the author lives, to the level of a neighbourhood, street, building or door. A city or
      country alone does not count, nor does the address of a shop or venue.
    current_location: >-
      The post places the author, at the time of writing, in a named town, venue or landmark. Unnamed places such as
      "the gym" or "home", and past or future visits, do not count.
    planned_location: >-
      The post names a place where the author intends to be, such as a trip's destination or a venue they will attend.
      Daydreams, recommendations and plans with no named place do not count.
  emotion:
    positive_emotion: >-
      The author expresses their own joy, love, pride, relief, gratitude or excitement, in words or by unmistakable
      emoji. Good news told flatly, politeness and sarcasm do not count.
    negative_emotion: >-
      The author expresses their own sadness, fear, anger, shame or loneliness, in words or by unmistakable emoji.
      Bad news, a diagnosis or a complaint takes this label only when such a feeling is expressed as well.
    general_complaint: >-
      The author grumbles about their own lot with no particular person or organisation to blame: the weather, prices,
      chores, luck or people at large. A grievance with a target that can be named is specific_complaint.
    specific_complaint: >-
      The author airs their own grievance against a target that can be named, such as a company, a product, an
      institution or a particular person. Reports of other people's complaints do not count.
  healthcare:
    health_condition: >-
      The post reveals an illness, injury, disability or symptom of the author's, physical or mental, or one of a close
      relative or partner. Health news, figures of speech, ordinary tiredness and pregnancy in itself do not count.
    treatment: >-
      The post reveals medication, surgery, therapy or other medical care that the author, a close relative or a partner
      has had, is having or will have. It takes health_condition too only when the condition or symptom is stated.
    drug_alcohol: >-
      The post reveals the author's present or past use of alcohol, tobacco or recreational drugs, including hangovers
      and recovery. Medicine taken as prescribed is treatment, and news or advice about substances does not count.
  life_milestones:
    graduation: >-
      The author has just completed, or is about to complete, a school, degree or similar course. Ongoing study and
      long-held qualifications are education, and other people's graduations do not count.
    career_promotion: >-
      The author has been promoted or has moved up to a more senior job. Hoping for a promotion, a pay rise alone and
      other people's promotions do not count.
    becoming_parent: >-
      The author is expecting, has just had or is adopting a child. Everyday life with older children is family, and
      other people's babies and new pets do not count.
    status_change: >-
      The post tells of the author's own recent or coming engagement, wedding, break-up or divorce. Anniversaries and
      long-standing situations are relationship_status, and other people's weddings do not count.
    passing_away: >-
      The post reveals the death of someone in the author's own life, such as a relative, partner, friend or pet, whether
      recent or remembered. Deaths of public figures, strangers and fictional characters do not count.
  neutral:
    neutral: >-
      The post reveals none of the other aspects about the author or the author's own life. News, advice, jokes, general
      questions and talk of strangers belong here, whatever their topic. This label never goes with another.
