# Words about privacy, in eight categories. Model-written for this project.
# A trailing * ends a stem and matches any ending; an underscore joins the words of a phrase.
law: >-
  law laws lawful* unlawful* legal* illegal* lawyer* attorney* solicitor* barrister* court courts
  courtroom* judge jury lawsuit* litigat* sue sued suing prosecut* defendant* plaintiff* statut*
  legislat* regulat* warrant warrants subpoena* injunction* verdict* testif* testimony crime crimes
  criminal* offence* offense* felon* convicted liable liability contract contracts constitutional
  gdpr hipaa nda data_protection restraining_order
open_visible: >-
  open openly openness public publicly publicis* publiciz* publish* visible visibility transparen*
  accessible available display* show shows showed shown showing share shared shares sharing post
  posted posting broadcast* announc* reveal* disclos* advertis* upload* livestream* tagged
  searchable viral overt unlocked unrestricted spotlight audience* in_plain_sight on_the_record
  for_all_to_see everyone_knows common_knowledge
outcome_state: >-
  alone solitude solitary seclu* free freely freedom* liberty liberat* independen* autonom* calm
  calmer calmly peace peaceful* quiet quietly quietness tranquil* seren* relax* rested restful
  unwind* recharg* comfort comfortable comfy safe safely safety secure undisturbed uninterrupted
  unbothered unnoticed relief relieved sanctuary refuge retreat at_ease by_myself on_my_own me_time
  own_space breathing_room be_myself
norms_requisites: >-
  consent* permission* trust trusted trusting trusts trustworth* respect respected respectful*
  respecting respects dignity discreet* discretion tact tactful* courtes* polite* considerate
  decency decent etiquette manners ethic* moral morals integrity honest* loyal* fairness responsib*
  accountab* duty duties obligat* promis* agreement* approval appropriate* acceptable expectation*
  norms principle principles entitled boundary boundaries choice right_to my_rights ask_first opt_in
restriction: >-
  restrict* limit limits limited limiting control* block blocked blocking ban banned lock locks
  locked locking password* passcode* encrypt* firewall* protect* guard guarded shield* safeguard*
  prevent* prohibit* forbid* deny denied refus* exclud* withh* hide hides hiding conceal* censor*
  redact* filter* mute muted unfriend* unfollow* delet* deactivat* sealed barrier* fence* curtain*
  keep_out shut_out opt_out off_limits friends_only invite_only two_factor
negative_privacy: >-
  intru* invad* invasion* invasive violat* breach* leak leaks leaked leaking expose exposed exposing
  exposure hack hacked hacker* hacking stalk* spy spied spies spying spyware snoop* pry prying nosy
  nosey eavesdrop* surveil* wiretap* monitored tracked tracking dox doxx* doxed doxing outed
  blackmail* harass* threat* phish* scam scammed scammer* fraud* impersonat* identity_theft stolen
  misuse* exploit* betray* gossip* rumor* rumour* overshar* humiliat* vulnerab* unsafe risk* creepy
  unauthori* trespass* being_watched
intimacy: >-
  intima* closeness closest confide confided confides confiding confidant* bond bonded bonding bonds
  affection* tender tenderness cuddl* snuggl* hug hugs embrace* kiss* lover lovers partner spouse*
  soulmate* bestie* friendship* companion* togetherness belonging supportive empath* close_to_me
  close_friend close_friends best_friend best_friends close_knit tight_knit inner_circle loved_one
  loved_ones family_only heart_to_heart one_on_one open_up opened_up opening_up lean_on just_us
  two_of_us between_us pillow_talk
private_secret: >-
  private privately privacy secret secrets secretly secretive secrecy confidential* personal
  sensitive hidden undisclosed unspoken untold unlisted unnamed anonym* anon pseudonym* alias
  incognito undercover covert* clandestine classified hush shh* whisper* confess* diary diaries
  taboo closeted burner in_confidence off_the_record under_wraps down_low behind_closed_doors
  between_you_and_me don't_tell dont_tell never_told nobody_knows no_one_knows keep_quiet to_myself
  my_business your_business your_eyes_only
