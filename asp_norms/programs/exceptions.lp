% Choose the exceptions for single people that best explain what the rules about groups leave.
%
% Input:  candidate(Rule)  length(Rule, Conditions)  price(Rule, Cost)  rank(Rule, Rank)
%         forbids(Rule, Decision)   the candidate is a "never" exception that applies
%         allows(Rule, Decision)    it is an "always" exception that applies
%         covers(Rule, Decision)    it is a rule about groups, which an exception might replace
%         covered(Decision)         a rule about groups that is kept in any case applies
%         hidden(Decision, Cost)  shared(Decision, Cost)
% Output: chosen(Rule)

#defined forbids/2. #defined allows/2. #defined covers/2. #defined covered/1.
#defined hidden/2. #defined shared/2.

% Generate any set of candidates.
{ chosen(Rule) } :- candidate(Rule).

% Define what is blocked: "always" overrides a rule about groups, and "never" overrides both.
covered(Decision) :- chosen(Rule), covers(Rule, Decision).
allowed(Decision) :- chosen(Rule), allows(Rule, Decision).
blocked(Decision) :- covered(Decision), not allowed(Decision).
blocked(Decision) :- chosen(Rule), forbids(Rule, Decision).

% Optimise the cost, then the number of conditions, then the order of preference.
:~ hidden(Decision, Cost), not blocked(Decision). [Cost@3, Decision]
:~ shared(Decision, Cost), blocked(Decision). [Cost@3, Decision]
:~ chosen(Rule), price(Rule, Cost). [Cost@3, rule(Rule)]
:~ chosen(Rule), length(Rule, Conditions). [Conditions@2, Rule]
:~ chosen(Rule), rank(Rule, Rank). [Rank@1, Rule]

% Display the choice.
#show Rule : chosen(Rule).
#show.
