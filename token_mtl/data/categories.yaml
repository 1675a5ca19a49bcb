# General word categories: grammar, psychology and personal life. Model-written for this project.
# A trailing * ends a stem and matches any ending; an underscore joins the words of a phrase.
first_person_singular: >-
  i me my mine myself i'm im i've ive i'll i'd imma i'ma ima meself lemme gimme
first_person_plural: >-
  we us our ours ourselves we're we've weve we'll we'd let's
second_person: >-
  you your yours yourself yourselves you're youre you've youve you'll youll you'd youd u ur urs
  urself ya y'all yall youse
third_person_singular: >-
  he him his himself he's hes he'll he'd she her hers herself she's shes she'll she'd
third_person_plural: >-
  they them their theirs themselves themself they're theyre they've theyve they'll theyll they'd
  theyd em
impersonal_pronouns: >-
  it its it's itself it'll it'd this that that's thats that'll these those someone somebody
  something anyone anybody anything everyone everybody everything nobody nothing no_one whoever
  whatever whichever others oneself
articles: >-
  a an the
prepositions: >-
  about above across after against along alongside amid among amongst around at before behind below
  beneath beside between beyond by despite down during except for from in inside into near of off on
  onto out outside over past per since through throughout thru till to toward towards under
  underneath unlike until up upon via with within without
conjunctions: >-
  and but or nor so yet because although though tho while whilst whereas unless if whether either
  however also plus then otherwise besides as cuz coz
auxiliaries: >-
  am is are was were be been being do does did have has had having will would shall should can could
  may might must ought ain't isn't aren't wasn't weren't don't doesn't didn't haven't hasn't hadn't
  won't wouldn't can't cannot couldn't shouldn't would've could've should've dont doesnt didnt cant
  wont
negation: >-
  no not never none nothing nobody nowhere neither nor nope nah without cannot ain't aint isn't isnt
  aren't arent wasn't wasnt weren't werent don't dont doesn't doesnt didn't didnt haven't havent
  hasn't hasnt hadn't hadnt won't wont wouldn't wouldnt can't cant couldn't couldnt shouldn't
  shouldnt mustn't
questions: >-
  who whom whose what when where why how which who's what's whats when's where's wheres how's hows
  wat wut anyone_know does_anyone has_anyone can_anyone do_you did_you have_you are_you any_ideas
quantifiers: >-
  all any some many much more most few fewer less least several each every both enough lot lots alot
  plenty loads tons tonnes heaps bunch half whole entire majority extra another a_couple a_bit
  a_little
number_words: >-
  zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
  sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred*
  thousand* million millions billion billions dozen* first second third fourth fifth sixth seventh
  eighth ninth tenth twice
intensifiers: >-
  very really so soo sooo too extremely incredibly totally absolutely completely utterly super
  seriously literally insanely ridiculously unbelievably hugely deeply highly terribly awfully
  especially truly such hella mega freaking bloody
past_tense: >-
  was were been had did didn't didnt wasn't weren't hadn't went gone got came saw seen said told
  made took taken gave given found thought knew felt left kept began became brought bought paid met
  ran sat stood slept woke ate drank drove flew wrote spoke heard lost won sent spent broke fell
  forgot caught wore used_to wanted needed tried asked called worked looked started finished
  happened moved lived loved played watched talked walked decided realized realised arrived stayed
  visited missed turned ended chose built taught sold held sang swam threw rode understood cooked
  cleaned cried joined learned learnt opened picked received stopped waited
present_tense: >-
  am is are i'm im it's he's she's we're you're they're isn't aren't do does don't dont doesn't has
  have haven't go goes get gets make makes take takes come comes say says see sees know knows think
  thinks feel feels want wants need needs look looks seem seems keep keeps lives works doing getting
  having making sitting watching waiting trying feeling right_now currently
future_tense: >-
  will won't wont shall i'll we'll you'll he'll she'll they'll it'll gonna going_to about_to imma
  finna plan_to planning_to plan_on planning_on intend_to tomorrow tmrw soon later upcoming someday
  eventually future next_week next_weekend next_month next_year next_summer can't_wait cant_wait
  looking_forward countdown counting_down
positive_emotion: >-
  good great nice best better awesome amazing wonderful* fantastic fabulous excellent brilliant
  lovely beautiful* gorgeous perfect cool sweet cute fun happy happi* glad love loved loving enjoy*
  excited exciting proud* pleased pleasant pleasure hopeful optimis* confident calm peaceful relaxed
  relieved relief comfortable comfy cozy cosy lucky blessed grateful thankful success* win winning
  yay favorite* favourite* inspir* impressed satisfied delight* thrilled smil* congrat* superb
  terrific incredible kindness adorable charming stunning splendid marvelous marvellous magical
  refreshed motivated accomplished rewarding fulfilling honored honoured generous friendly
negative_emotion: >-
  bad worse worst awful terrible horrible horrid dreadful hate hated hates hating sad sadness
  unhappy upset* angry mad annoy* frustrat* miser* depress* anxious worried scared afraid stress*
  hurt hurts hurting painful lonely cry crying cried disappoint* disgust* ugly nasty stupid useless
  worthless hopeless fail failed failing failure* suck sucks sucked ugh bored boring jealous* guilty
  ashamed bitter exhausted suffer* ruin* nightmare* fed_up fml agony appalling atrocious cruel
  disaster* distress* dismal drained grumpy cranky moody pathetic rejected unbearable unpleasant
  unlucky struggl*
joy: >-
  happy happi* joy joyful joyous glad cheerful delight* thrilled ecstatic elated overjoyed excited
  excitement stoked pumped psyched chuffed buzzing bliss* euphori* giddy smil* grinning beaming
  celebrat* yay yayy woohoo hooray hurray yippee over_the_moon cloud_nine best_day made_my_day
  good_mood feeling_great loving_life
affection: >-
  love loves loved loving luv ily adore* adorable fond cherish* darling sweetheart sweetie babe hun
  dear dearest beloved precious hug hugs hugged hugging kiss* cuddl* snuggl* affection* caring
  care_about miss_you miss_u xo xoxo xx my_heart my_everything
gratitude: >-
  thank thanks thanked thanking thankyou thankful* thx thanx thnx ty tysm grateful* gratitude
  appreciat* blessed blessing* cheers kudos shoutout shout_out indebted fortunate so_lucky lucky_to
  means_a_lot owe_you much_obliged
amusement: >-
  haha* hehe* bahaha* ahaha* lol lolz lolol* lmao* lmfao* rofl* laugh* funny funnier funniest
  hilari* joke jokes joking kidding jk giggl* chuckl* amus* humor* humour* silly banter prank*
  comedy cracking_up cracks_me_up
surprise: >-
  wow woah whoa omg omfg gosh surpris* shock* amazed astonish* astound* stunned speechless
  unexpected* unbelievable startled gobsmacked suddenly no_way oh_my can't_believe cant_believe
  who_knew out_of_nowhere blown_away mind_blown
anger: >-
  angry angrier anger angered mad furious* fury rage raging enraged outrage* livid fuming seething
  pissed pisses_me piss_off hate hated hates hating hatred annoy* irritat* infuriat* aggravat*
  frustrat* resent* despise* loath* hostile yell yelled yelling scream* argue* arguing argument*
  fight fighting punch punched revenge idiot* moron* jerk shut_up screw_you grr*
anxiety: >-
  anxious* anxiet* worry worried worries worrying nervous* nerves scared scary afraid fear feared
  fears fearful frighten* terrified terrifying panic* dread dreading stress* tense tension uneasy
  overwhelm* overthink* paranoi* insecur* restless shaking jitter* petrified apprehensive phobia*
  freaking_out freaked_out on_edge
sadness: >-
  sad sadder saddest sadly sadness saddened unhappy cry cries cried crying tears tearful sob sobbed
  sobbing weep* wept heartbr* heartache broken_heart depress* miser* lonely loneliness hopeless*
  helpless despair* grief griev* sorrow* gloom* devastat* gutted crushed bummed disappoint* homesick
  numb empty_inside feeling_down feel_down feeling_low i_miss sigh
disgust: >-
  disgust* gross grossed nasty yuck* ew eww* ick icky vile revolting repuls* repugnant sickening
  nauseating filth* foul rotten stink* stank reek* smelly moldy mouldy slimy creepy cring* minging
  manky makes_me_sick
shame_apology: >-
  sorry soz sry apolog* ashamed shame shameful embarrass* humiliat* mortif* guilt guilty regret*
  remorse* awkward* blush* oops whoops forgive_me pardon my_fault my_bad my_mistake messed_up
  screwed_up feel_bad blame_myself
complaint: >-
  complain* ugh* argh* smh ffs fml sucks worst ridiculous unacceptable useless pathetic rubbish rude
  unfair incompeten* unhelpful overpriced overcharged ripoff rip_off ripped_off scam refund* delay*
  cancelled canceled broken faulty outage* glitch* crashed crashing slow annoying fed_up sick_of
  tired_of had_enough can't_stand cant_stand hate_when hate_it still_waiting on_hold not_working
  doesn't_work stopped_working customer_service poor_service waste_of never_again why_do why_does
  why_can't thanks_for_nothing abysmal shambles shoddy defective unreliable unprofessional
  inconvenien* laggy buffering no_signal no_response stuck_in_traffic not_impressed get_it_together
  sort_it_out can't_be_bothered
swearing: >-
  fuck* motherfuck* fck* fkn effing shit shits shitty shitting shite shithead* bullshit* damn damned
  dammit damnit goddam* hell crap crappy ass asses asshole* arse arsehole* dumbass* jackass* bitch*
  bastard* piss* dickhead* prick douche* bollocks bugger* wanker* twat* tosser* bloody wtf stfu ffs
assent: >-
  yes yeah yea yep yup yeh yass aye ok okay okey alright sure agree agreed agreeing indeed exactly
  absolutely of_course fair_enough sounds_good me_too so_true you're_right will_do
certainty: >-
  always never definite* certain certainly sure surely absolutely clearly obvious* undoubtedly
  undeniabl* guarantee* positively totally completely fact facts proof proven confirmed official
  officially convinced inevitabl* forever no_doubt without_a_doubt for_sure
hedging: >-
  maybe perhaps possibl* probabl* might may seem seems seemed apparently supposedly presumably guess
  suppose somewhat somehow kinda sorta kind_of sort_of almost roughly approximately likely unlikely
  unsure uncertain* doubt doubtful dunno idk depends hopefully not_sure i_think
insight: >-
  think thinks thinking thought thoughts know knows knew knowing realiz* realis* understand*
  understood believe* belief* consider* wonder wondered wondering learn* remember* recall* recogniz*
  recognis* notice noticed discover* decide* decision* reflect* aware* idea ideas insight* conclude*
  figure_out figured_out found_out makes_sense
causation: >-
  because cause caused causes causing cuz coz bc therefore thus hence since consequen* result
  resulted results effect effects affect affected affects reason reasons trigger* due_to thanks_to
  owing_to so_that that's_why leads_to led_to made_me makes_me
desire: >-
  want wants wanted wanting wanna wish* hope hopes hoped hoping need needs needed crave* craving*
  desire* longing yearn* dream dreams dreaming eager goal goals tempted prefer would_love would_like
  i'd_love i'd_like dying_to dying_for if_only could_use bucket_list
advice: >-
  advice advise* tip tips suggest* recommend* should shouldn't ought guide guides tutorial* reminder
  avoid beware make_sure be_sure remember_to try_to don't_forget you_need you_must you_can how_to
  ways_to reasons_to steps_to learn_more read_more check_out
perception: >-
  see sees saw seen seeing look looks looked looking watch watched watching view stare staring
  glance* hear hears heard hearing listen* sound sounds sounded loud noise* noisy quiet feel feels
  felt feeling touch* smell* taste* bright dark soft warm cold hot
family: >-
  family family's families fam mom mom's moms mommy momma mama mum mum's mums mummy mam mother
  mother's mothers dad dad's dads daddy papa father father's fathers parent parents son son's sons
  daughter* brother* sister* bro sis sibling* grandma* grandpa* grandmother* grandfather* grandad*
  granddad* granny gran nan nana grandson* granddaughter* grandkid* grandchild* aunt* uncle* cousin*
  niece* nephew* stepmom* stepmum* stepdad* stepmother* stepfather* stepson* stepdaughter* in_law
  in_laws husband* wife wife's hubby twins relatives godmother godfather my_kid my_kids my_children
  my_folks grandkids stepbrother* stepsister* stepchild* godson* goddaughter* nanna grandmom kiddo*
  my_boy our_kids my_eldest my_youngest only_child
friends: >-
  friend friend's friends friendship* bestfriend* bestie* bff* buddy buddies pal pals mate mates
  homie* bro bros bruh squad crew roommate* roomie* flatmate* housemate* classmate* teammate*
  neighbor neighbors neighbour neighbours acquaintance* my_girls my_boys the_lads the_gang
  girls_night hang_out hanging_out hung_out sleepover* reunion*
romance: >-
  boyfriend* girlfriend* bf gf bae boo partner lover lovers soulmate* sweetheart husband* wife
  wife's wifey hubby spouse* dating date_night first_date a_date crush flirt* romanc* romantic*
  relationship* valentine* anniversar* kiss* tinder bumble in_love love_life my_man my_love
  other_half better_half significant_other asked_me_out seeing_someone i'm_single im_single
  being_single still_single single_life long_distance missus smitten flirty hookup* hooked_up
  going_out_with blind_date moved_in_together fell_for my_girl
wedding_breakup: >-
  wedding* marry marrying married marriage* engaged engagement fianc* proposed popped_the_question
  said_yes bride* groom groomsm* bachelorette bachelor_party hen_do hen_party stag_do honeymoon*
  newlywed* vows elope* hitched tied_the_knot tie_the_knot save_the_date maid_of_honor
  maid_of_honour best_man divorc* separated separation breakup* break_up broke_up breaking_up
  broken_up split_up dumped my_ex ex_husband ex_wife ex_boyfriend ex_girlfriend cheated_on
  cheating_on left_me single_again newly_single custody alimony
pregnancy_babies: >-
  pregnan* preggo preggers baby baby's babies newborn* infant* toddler* birth childbirth was_born
  due_date we're_expecting i'm_expecting expecting_a expecting_our trimester* ultrasound* sonogram*
  midwi* maternity paternity prenatal antenatal postnatal postpartum contractions in_labor in_labour
  c_section caesarean cesarean epidural morning_sickness gender_reveal it's_a_boy it's_a_girl
  breastfe* diaper* nappy nappies crib cot stroller* pram* teething nursery ivf miscarr* adoption
  motherhood fatherhood parenthood new_mom new_mum new_dad little_one bundle_of_joy obgyn fertility
  infertil* surroga* trying_to_conceive water_broke waters_broke gave_birth nicu preemie* pacifier*
  onesie* mom_to_be mum_to_be dad_to_be weeks_along
female_references: >-
  she her hers herself she's shes woman woman's women women's womanhood girl girl's girls girly gal
  gals lady ladies female* feminine mrs ms ma'am madam mom mum mommy mummy mother sister* daughter*
  wife wives girlfriend* aunt* niece* grandma* grandmother* bride queen princess actress* waitress*
  widow lass
male_references: >-
  he him his himself he's hes man man's men men's manhood boy boy's boys guy guys dude* male males
  masculine mr sir gentleman gentlemen dad daddy father brother* son sons husband* boyfriend* uncle*
  nephew* grandpa grandpa's grandfather* groom king prince widower lad lads bloke* fella*
age_birthdays: >-
  age aged ages aging ageing old older oldest young younger youngest years_old year_old yrs_old
  yr_old birthday* bday* b_day hbd born_in born_on date_of_birth dob i_turn i_turned just_turned
  i'm_turning im_turning teen teens teenage* underage adult adulthood twenties thirties forties
  fifties sixties seventies 20s 30s 40s 50s 60s 18th 21st 30th 40th 50th 60th sweet_sixteen sweet_16
  midlife elderly pensioner* candles another_year many_happy_returns
names_introductions: >-
  name names named name's surname* nickname* username* initials alias aka my_name full_name
  first_name last_name middle_name maiden_name real_name legal_name call_me calls_me i'm_called
  i_go_by known_as introduce* introducing introduction* nice_to_meet about_me spelled spelt
  pronounced misspel* signature sincerely regards
contact: >-
  contact* phone phones telephone cellphone cell mobile landline tel fax voicemail email* e_mail
  gmail hotmail yahoo inbox dm dms pm_me text_me call_me ring_me message_me msg_me add_me follow_me
  find_me reach_me hit_me_up hmu get_in_touch my_number new_number phone_number area_code my_handle
  whatsapp skype snapchat telegram discord wechat kik facetime linkedin dot_com
body: >-
  body bodies head face eye eyes ear ears nose mouth lip lips tooth teeth tongue jaw throat neck
  shoulder* arm arms elbow* wrist* hand hands finger* thumb* chest breast breasts rib ribs stomach*
  belly tummy hip hips leg legs thigh* knee knees ankle* foot feet toe toes skin hair bone bones
  muscle* spine my_back blood heart lung lungs liver kidney* brain bladder bowel* thyroid weight
illness: >-
  sick sickness ill illness* unwell poorly disease* diagnos* symptom* condition chronic* pain pains
  painful ache aches aching headache* migraine* toothache* backache* stomachache* sore fever* flu
  a_cold cough* sneez* nausea* nauseous vomit* puke* puking throwing_up threw_up diarrh* dizz* faint
  fainted fatigue* infect* virus* covid* tested_positive allerg* asthma* diabet* cancer* tumor*
  tumour* leukemia leukaemia lymphoma arthritis epilep* seizure* stroke heart_attack blood_pressure
  hypertension cholesterol pneumonia bronchitis tonsillitis strep eczema psoriasis acne rash cramp*
  ulcer* hernia* anemi* anaemi* lupus crohn* ibs hiv fibromyalgia endometriosis pcos dementia
  alzheimer* injur* sprain* fractur* concuss* bruis* swollen bleeding disabilit* food_poisoning
  under_the_weather appendicitis sinusitis laryngitis meningitis hepatitis herpes chlamydia std sti
  uti shingles chickenpox measles sciatica scoliosis tinnitus vertigo celiac coeliac colitis
  autoimmune parkinson* sclerosis apnea apnoea melanoma cyst cysts gallstone* kidney_stones
  heartburn reflux constipat* hay_fever hayfever runny_nose palpitation* flare_up obes* overweight
treatment: >-
  doctor* doc dr gp nurse* physician* surgeon* dentist* specialist* oncolog* dermatolog* cardiolog*
  neurolog* chiropract* physio* hospital hospitals hospitaliz* hospitalis* clinic* ambulance* icu
  emergency_room the_er urgent_care appointment* appt checkup* check_up surgery surgeries operation
  post_op transplant* biops* stitches crutches wheelchair* braces root_canal wisdom_teeth anesthe*
  anaesthe* x_ray x_rays xray* mri ct_scan blood_test blood_tests bloodwork treatment* therap* chemo
  chemother* radiotherap* dialysis rehab* recover* remission discharged medic* meds prescri*
  pharmac* pill pills dose doses dosage antibiotic* painkiller* ibuprofen paracetamol tylenol advil
  aspirin insulin inhaler* steroid* injection* vaccin* jab flu_shot side_effects orthodont*
  optician* optometr* gynecolog* gynaecolog* pediatric* paediatric* endoscop* colonoscop* mammogram*
  mastectom* hysterectom* appendectom* vasectom* transfusion* pacemaker* hearing_aid acupunctur*
  antihistamine* penicillin amoxicillin prednisone metformin morphine codeine epipen birth_control
  waiting_room inpatient outpatient
mental_health: >-
  mental_health mental_illness mentally depress* anxiety panic_attack panic_attacks bipolar schizo*
  psychosis psychotic ptsd ocd adhd bpd autis* anorexi* bulimi* eating_disorder disorder* insomnia*
  trauma* suicid* self_harm kill_myself want_to_die burnout burnt_out burned_out breakdown manic
  dissociat* intrusive_thoughts mood_swings therapy therapist* counselling counseling counsellor*
  counselor* psychiatr* psycholog* psych_ward cbt antidepress* ssri* prozac zoloft lexapro
  sertraline fluoxetine citalopram xanax lithium agoraphob* neurodiverg* dyslexi* dysphori*
  dysmorphi* compulsi* flashback* hallucinat* meltdown* sectioned adderall ritalin valium diazepam
  wellbutrin support_group
alcohol_drugs: >-
  alcohol* booz* drinks drinking drunk* tipsy wasted hammered plastered sloshed hungover hangover*
  blacked_out beer beers lager* ale cider* pint pints wine wines prosecco champagne vodka whiskey
  whisky bourbon rum gin tequila liquor cocktail* margarita* mojito* martini* shots pub pubs bar
  happy_hour pregam* sober sobriety drug drugs weed marijuana cannabis stoned stoner* get_high
  got_high getting_high so_high spliff* bong edibles 420 cocaine heroin meth mdma ecstasy ketamine
  lsd shrooms opioid* overdos* addict* relaps* smoke smoked smoking cigar* cig cigs vape* vaping
  nicotine tobacco brandy cognac scotch sangria mimosa* merlot chardonnay guinness keg brewery
  shitfaced chugging nightcap dui rehab shisha hookah thc dispensary fentanyl oxycodone crack_pipe
work: >-
  work works worked working workplace* workday* workload job jobs office offices boss boss's bosses
  coworker* co_worker co_workers colleague* employ* staff company company's business* corporat*
  client* customer* meeting* deadline* project projects presentation* conference* spreadsheet*
  report reports shift shifts overtime desk cubicle* commut* payroll hr wfh on_call clock_in
  clock_out clocked_in clocked_out lunch_break day_off annual_leave pto full_time part_time 9_to_5
  my_team work_at work_for warehouse* factory startup* employer* supervisor* manager* appraisal*
  performance_review timesheet* rota roster standup teleconference invoice* headquarters break_room
  staff_room sick_leave night_shift business_trip
job_titles: >-
  teacher* professor* lecturer* tutor nurse nurses doctor doctors surgeon* dentist* pharmacist*
  paramedic* therapist* vet midwife carer caregiver* social_worker engineer engineers developer*
  programmer* designer* architect architects scientist* researcher* analyst* accountant* auditor
  auditors banker* lawyer* attorney* solicitor* paralegal* manager* director directors supervisor*
  executive* ceo cto founder* consultant* recruiter* assistant* secretary receptionist* clerk*
  cashier* salesman saleswoman realtor* estate_agent waiter* waitress* bartender* barista* chef
  chefs baker driver trucker* pilot flight_attendant mechanic electrician* plumber* carpenter*
  builder welder* farmer* cleaner janitor* hairdresser* barber stylist* nanny officer firefighter*
  soldier* journalist* writer* editor photographer* artist musician* actor librarian* technician*
  freelanc* intern work_as by_trade administrator* coordinator* contractor* entrepreneur*
  translator* interpreter* physician* psychologist* veterinarian* counselor* counsellor* principal
  headteacher* postman courier butcher florist* lifeguard* beautician* security_guard civil_servant
  bookkeeper* surveyor*
career_change: >-
  career* promoted promotion* hired hiring new_job new_role new_position first_job dream_job
  got_the_job job_offer offer_letter job_hunt job_hunting job_search interview* applied applying
  resume cv cover_letter internship* apprentice* onboarding probation tenure made_partner first_day
  last_day pay_rise a_raise resign* i_quit quit_my quitting my_notice weeks_notice fired sacked
  laid_off layoff* redundan* furlough* demot* unemploy* jobless retire* self_employed headhunt*
  shortlisted reassigned secondment severance let_go lost_my_job got_promoted handed_in_my
  starting_at new_boss open_to_work leaving_do
money: >-
  money cash dollar* bucks pounds quid euro euros cents salar* wage wages income* earn earns earned
  earning earnings pay pays paid paying payment* paycheck* paycheque* payslip* payday bonus*
  commission an_hour per_hour per_year per_annum six_figures underpaid tax taxes taxed bank banks
  banking savings budget* debt debts loan loans mortgage* rent bill bills credit overdra* bankrupt*
  owe owed owes afford* expensive cheap* price prices cost costs spend spending spent buy buying
  bought invest invested investing investment* stocks crypto bitcoin pension* 401k insurance
  inheritance welfare food_stamps i'm_broke im_broke skint rich wealth* financ* hourly stipend*
  allowance* compensation take_home_pay minimum_wage net_worth refund* deposit* debit paypal venmo
  overtime_pay fee fees repay* borrow* loaned equity dividend*
education: >-
  school* highschool* college* universit* uni campus* class classes classroom* classmate* course
  courses coursework lecture* seminar* lesson* teacher* professor* prof tutor* student* pupil* study
  studies studied studying homework assignment* essay* exam exams finals midterm* quiz* revision
  revising grade grades gpa gcse* a_levels semester* freshman fresher* sophomore* junior_year
  senior_year sixth_form undergrad* postgrad* my_major majoring thesis dissertation* phd
  scholarship* tuition enrol* dorm dorms library textbook* syllabus educat* academic* kindergarten*
  preschool* middle_school high_school grad_school law_school med_school academy faculty curriculum
  module modules transcript* detention flunk* dropped_out accepted_to
graduation: >-
  graduat* grad grads commencement convocation diploma* degree bachelor's bachelors master's masters
  mba phd doctorate bsc msc alumni alumnus alumna alma_mater valedictorian salutatorian cum_laude
  honors honours class_of cap_and_gown mortarboard tassel yearbook* viva thesis_defense
  thesis_defence defended_my passed_my finished_school finished_uni finished_college
  done_with_school last_exam final_exam certified qualified
religion: >-
  god god's gods lord jesus christ christian christians christianity catholic* protestant* baptis*
  baptiz* methodist* mormon* evangelic* church* chapel* cathedral* pastor pastors priest* vicar*
  sermon* bible* biblical gospel* scripture* psalm* communion sunday_mass pray* amen hallelujah
  worship* faith holy bless blessed heaven sin sins salvation spiritual* religio* lent easter allah
  islam* muslim* mosque* quran koran ramadan eid hijab* halal inshallah alhamdulillah jewish judaism
  synagogue* rabbi rabbis torah shabbat kosher passover hanukkah mitzvah hindu* diwali puja temple
  buddh* sikh* gurdwara atheis* agnostic* pagan* christened christening confirmation_class rosary
  parish* congregation* diocese pope nun nuns monk monks imam hajj mecca mashallah gurudwara karma
  reincarnat* savior saviour
death: >-
  death deaths dead die died dies dying passed_away passing_away passed_on his_passing her_passing
  rip r_i_p rest_in_peace rest_easy funeral* memorial* burial* buried cremat* ashes coffin* casket*
  grave graves graveyard* cemeter* obituar* eulog* mourn* grief griev* bereave* condolence* widow*
  orphan* deceased hospice* terminally fatal* killed murder* suicide stillborn lost_my we_lost
  loss_of your_loss my_late loving_memory in_memory in_heaven gone_too_soon no_longer_with
  laid_to_rest put_to_sleep rainbow_bridge will_be_missed
home: >-
  home homes house apartment* apt my_flat condo* bungalow my_place my_room bedroom* bathroom*
  kitchen* living_room lounge basement* attic garage garden backyard* yard porch patio balcony
  upstairs downstairs indoors bed couch* sofa* furniture fridge oven tv shower bath pajama* pyjama*
  pjs blanket* duvet pillow* nap napping staying_in night_in landlord* landlady tenant* lease
  roommate* flatmate* housemate* housewarming moved_in moving_in hallway doorstep driveway fireplace
  wardrobe* closet mattress* carpet* curtains microwave thermostat boiler household homeowner*
  at_home back_home
chores: >-
  chore chores housework clean cleaned cleaning tidy tidied tidying declutter* laundry washing
  dishes dishwasher ironing folding vacuum* hoover* mop mopped mopping sweeping dusting scrubb* cook
  cooked cooking baking meal_prep grocer* errand* trash garbage bins recycling mow mowed mowing lawn
  gardening weeding raking shovel* diy repair* fixing renovat* decorating unpack* babysit*
  walk_the_dog school_run
address_words: >-
  address addresses street st road rd avenue ave boulevard blvd lane ln crescent terrace cul_de_sac
  highway hwy apt apartment suite unit floor block building estate zip zipcode zip_code postcode
  post_code postal_code po_box mailbox neighborhood* neighbourhood* suburb* district borough county
  hometown residen* i_live we_live live_at live_in live_on live_near living_in moved_to moving_to
  next_door across_from corner_of house_number parkway pkwy mews townhouse* penthouse subdivision
  intersection doorbell my_street our_street my_building down_the_road round_the_corner deliver_to
  ship_to
places: >-
  city cities town towns village* downtown uptown country countryside beach beaches park parks lake
  river mountain* island* coast forest mall store stores shop shops supermarket* market restaurant*
  cafe* diner bar pub club gym cinema* theater* theatre* museum* gallery zoo stadium* arena library
  station airport* hotel* plaza starbucks walmart tesco i'm_at im_at we're_at here_at here_in
  currently_in currently_at checked_in just_arrived nearby new_york nyc los_angeles chicago
  san_francisco vegas texas california florida london manchester paris dublin toronto sydney tokyo
  singapore america usa uk canada australia europe asia india china japan mexico spain france italy
  germany boston seattle miami atlanta houston dallas denver philadelphia washington vancouver
  melbourne edinburgh glasgow liverpool birmingham berlin amsterdam rome barcelona dubai delhi
  mumbai beijing shanghai hong_kong seoul bangkok manila jakarta england scotland wales ireland
  thailand korea malaysia philippines africa brazil hawaii bali
travel: >-
  travel* trip trips roadtrip* vacation* vacay holiday holidays getaway journey* tour tours touris*
  sightseeing visit visited visiting abroad overseas flight flights fly flying flew plane planes
  airline* airport* boarding layover* landed departure* jetlag* jet_lag passport* visa luggage
  suitcase* packing backpacking itinerar* destination* booked booking ticket tickets hotel* hostel*
  motel* airbnb resort cruise* ferry train trains bus subway taxi* uber driving heading_to headed_to
  off_to leaving_for on_my_way en_route out_of_town here_i_come staycation* excursion* safari
  campsite* caravan* rental_car car_hire duty_free takeoff stopover touched_down away_for gone_for
  next_stop bound_for
leisure: >-
  movie* film films cinema* tv netflix youtube episode* series binge* anime podcast* music song
  songs album* playlist* concert* gig gigs festival* band guitar* piano sing singing karaoke dance
  dancing party parties partying clubbing night_out game games gaming xbox playstation nintendo
  puzzle* chess book books novel novels reading painting drawing knitting crochet* sewing crafts
  photography hobby hobbies shopping picnic* bbq barbecue camping fishing hike hiking relax* chill
  chilling chillin spa weekend*
sport: >-
  sport* football* soccer basketball baseball softball volleyball netball hockey rugby cricket
  tennis badminton golf* boxing wrestling swim* run running runner* jog jogging marathon* 5k 10k
  cycling bike biking ski skiing snowboard* skating surfing climbing rowing yoga pilates crossfit
  gym workout* work_out working_out exercis* fitness cardio lifting weights squat* treadmill*
  training coach team teams match league tournament* championship* playoff* score scored touchdown*
  referee* athlet* olympi* nfl nba world_cup super_bowl
food: >-
  food foods eat eats eating ate eaten meal meals breakfast* brunch lunch* dinner* supper snack*
  dessert* hungry starving delicious tasty yum yummy recipe* cook cooking bake baked baking
  restaurant* takeout takeaway* pizza* burger* fries chips sandwich* taco tacos burrito* sushi pasta
  noodle* ramen rice curry soup* salad* steak* chicken beef pork bacon fish egg eggs cheese bread
  toast cereal pancake* fruit fruits veggie* vegetable* cake cakes cookie* biscuit* chocolate* candy
  ice_cream coffee* latte tea milk juice soda vegan* vegetarian* diet dieting calorie* sausage*
  seafood shrimp salmon potato* tomato* avocado* waffle* bagel* muffin* donut* doughnut* brownie*
  cupcake* pie kebab* dumpling* smoothie* espresso leftovers
time: >-
  time times today tonight tonite tomorrow yesterday now soon later early late ago already recently
  lately morning* afternoon* evening* night nights noon midnight o'clock minute minutes mins hour
  hours hrs day days daily week weeks weekly weekend* month months monthly year years decade*
  monday* tuesday* wednesday* thursday* friday* saturday* sunday* january february march april
  in_may june july august september october november december spring summer autumn winter often
  sometimes usually again finally
news_politics: >-
  news breaking_news headline* reporter* journalis* according_to sources_say study_finds survey*
  press_release announces spokes* officials authorities government* govt politic* president*
  prime_minister minister ministers senat* congress* parliament* governor* mayor* council election*
  vote votes voted voter* voting ballot* poll polls campaign* candidate* democra* republican*
  liberal* conservative* tory tories labour_party gop brexit white_house supreme_court policy
  policies legislat* protest protests protester* activis* immigra* econom* inflation recession
  climate war military troops terroris* police arrested scandal* crisis bbc cnn reuters
