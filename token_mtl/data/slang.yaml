# Internet slang and abbreviations. Model-written for this project.
# A trailing * ends a stem and matches any ending; an underscore joins the words of a phrase.
slang: >-
  2day 2moro 2morrow 2nite 4eva 4ever abt acct addy adorbs adulting af afaict afaik afk aight aint
  alr amirite anon anyhoo anywho asap asf asl atm awks awsm ayo ayy ayyy b4 bae bahaha* banger bants
  bb bbiab bbl bby bc bcoz bcuz bday bestie besties bf bff bffl bffs bfn biggie bish boi bois boomer
  bougie boujee bout brah brainrot brb brill bro bromance bros bruh bruv bs btw bussin bwahaha*
  bye_felicia byob catfished cba cheugy chillax chillin chonk chonky chuffed clapback clickbait cmon
  c'mon comin congratz convo copium cos coulda coz cray cringey cringy ctfu cuz cya dafuq dat dawg
  deadass deets def deffo defo delish delulu dem derp dere dese dey dgaf dis dm dms doggo doin
  doomscroll* dunno dw dyk eli5 emo enuf errbody esp ew eww ez facepalm fab fam fanboy fangirl* fav
  fave faves fb fbf fck fckin ff ffs finna finsta fk fkn fleek fml fo_sho fomo foodie fr frenemy
  frfr fren frens ftfy ftl ftw fwb fwiw fya fyi fyp g2g gawd gettin gf gg ggwp ghosted ghosting
  gimme gj gl glhf glow_up gm gn goated goin gonna gotcha gotta gr8 grats grl grwm gtfo gtg gud gurl
  gyat h8 haha* hangry hater haters hbd hbu hehe* hella heya hiya hmu hodl holla homie homies hth
  hubby humblebrag* hun hunty hw icl icymi idc idek idgaf idk idrc idrk ig ight iirc ik ikr ily
  ilysm ilu ima imao imho imma imo imy inb4 innit inspo insta irl istg itt iykyk jfc jic jk jomo jus
  k kay kewl kinda kk kthx kthxbye l8 l8r lemme lewk lfg lgtm lil lmao* lmfao* lmk lol lolol* lols
  lolz lookin lotsa lowkey highkey lul lulz luv lyk m8 mansplain* mcm meh meme memes mf mfw mhm mkay
  mmk moots msg muah mwah n00b nah naw nbd nerfed newb newbie ngl nite nm nmu noice nom noms noob
  noobs nope normie normies nothin np npc nsfl nsfw nthn nuff nuthin nvm nw obv obvi obvs ofc og oic
  okie okurr omfg omg omgg oml omw ong oof oomf ootd orly otoh otp otw outta ova owo peeps periodt
  perf phat pic pics pix pls plz pog poggers pov ppl prob probs prolly ptl pupper pwn pwned qotd qt
  rawr realtalk rekt rizz rizzler rl rlly rly rn rofl* roflmao rotfl rt ru sammich sayin selfie
  selfies sesh sfw sheesh shook shoulda simp simping simps sis situationship sk8 skibidi sksksk*
  slayy sm smdh smfh smh smol smth snacc somethin sorta soz spesh squadgoals srs srsly sry stan
  stanning stans stfu sth stonks sum1 sup sus sussy swag swole szn talkin tbd tbf tbh tbqh tbt tf
  tfw tgif tha thang thanx thicc thingy thirst_trap thnx tho thru thx tia tix tl tldr tl_dr tmi tmr
  tmrw tonite totes tryna ttfn ttyl ttys turnt tweeps twerk* twinning ty tysm tyt tyvm u ugh uni ur
  urs urself uwu vacay vibin vibing w00t w8 wanna wassup wat wayment wb wbu wcw wdym wdyt welp wfh
  wha whaddup whatcha whatev whatevs wifey wk wknd woot woulda wru wtaf wtf wtg wth wtv wut wuz wya
  wyd wym xd xo xoxo y'all ya yaas yaass yall yas yass yasss yeet yeeted yep yer yikes ykwim ymmv yo
  yolo yr yrs yt yup yw zaddy zomg zoomer zzz* no_cap on_fleek big_yikes hits_different
  spill_the_tea touch_grass vibe_check ok_boomer
