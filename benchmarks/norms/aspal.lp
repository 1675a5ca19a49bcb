% The paper's method as ASPAL would state it: every rule of the language bias is a choice.
%
% Input:  person(P)  in_si(P, Group)  group(Group)  object(O)  subject(O, P)
%         location(O, L)  time(O, T)  day(O, D)  shared(O, P)  hidden(O, P)
%         body(Body, L, T, D, Length), where `any` is an attribute that is not tested
% Output: the cost of the last model. It is run with the Share program.

#defined in_si/2. #defined object/1. #defined subject/2. #defined shared/2. #defined hidden/2.
#defined location/2. #defined time/2. #defined day/2.

% Generate any set of rules.
{ use(To, About, Body) } :- group(To), group(About), body(Body, _, _, _, _).

% Define their conflicts, with a skeleton for each choice of attributes.
conflict_si(O, To, About) :- use(To, About, B), body(B, L, any, any, _), location(O, L).
conflict_si(O, To, About) :- use(To, About, B), body(B, any, T, any, _), time(O, T).
conflict_si(O, To, About) :- use(To, About, B), body(B, any, any, D, _), day(O, D).
conflict_si(O, To, About) :- use(To, About, B), body(B, L, T, any, _), location(O, L), time(O, T).
conflict_si(O, To, About) :- use(To, About, B), body(B, L, any, D, _), location(O, L), day(O, D).
conflict_si(O, To, About) :- use(To, About, B), body(B, any, T, D, _), time(O, T), day(O, D).
conflict_si(O, To, About) :-
    use(To, About, B), body(B, L, T, D, _), location(O, L), time(O, T), day(O, D).

% Optimise the unexplained examples, then the length.
:~ shared(O, P), not share(O, P). [1@2, O, P]
:~ hidden(O, P), share(O, P). [1@2, O, P]
:~ use(To, About, B), body(B, _, _, _, Length). [Length@1, To, About, B]
:~ . [0@2]

#show.
