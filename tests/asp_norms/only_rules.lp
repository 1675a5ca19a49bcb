% The learning problem with "only these groups" rules, stated literally and with no reductions.
%
% Input:  person(P)  group(G)  in_si(P, G)  subject(O, P)  hidden(O, P)  shared(O, P)
%         body(B, Length)  holds(B, O)  price(Cost)
%         union(U, G)   if there are any, an "only" rule must name the groups of one union U
% Output: the cost of the last model, as (cost, size)

#defined hidden/2. #defined shared/2. #defined union/2. #defined restricted/0.

% Generate rules that forbid a group, and for each body and subject up to two "only" rules.
about(O, G) :- subject(O, P), in_si(P, G).
source(G) :- about(_, G).
{ hide(B, A, G) } :- body(B, _), source(A), group(G).
{ admits(rule(B, A, 1..2), G) } :- body(B, _), source(A), group(G).
only(R) :- admits(R, _).

% Define whom they block.
blocked(O, P) :- hide(B, A, G), holds(B, O), about(O, A), in_si(P, G).
inside(R, P) :- admits(R, G), in_si(P, G).
blocked(O, P) :- only(R), R = rule(B, A, _), holds(B, O), about(O, A), person(P), not inside(R, P).

% Test that each "only" rule names a listed union, if the unions are restricted.
differs(R, U) :- only(R), union(U, G), not admits(R, G).
differs(R, U) :- admits(R, G), union(U, _), not union(U, G).
listed(R) :- only(R), union(U, _), not differs(R, U).
:- restricted, only(R), not listed(R).

% Define the conditions: those of a body, and each of an "only" rule's groups after its first.
counts(hide(B, A, G), Length) :- hide(B, A, G), body(B, Length).
counts(R, Length - 1) :- only(R), R = rule(B, _, _), body(B, Length).
counts((R, G), 1) :- admits(R, G).

% Optimise the errors plus the price of the conditions, then the conditions.
:~ hidden(O, P), not blocked(O, P). [1@2, O, P]
:~ shared(O, P), blocked(O, P). [1@2, O, P]
:~ counts(Part, Length), price(Cost). [Cost * Length@2, Part]
:~ counts(Part, Length). [Length@1, Part]
:~ . [0@2]
:~ . [0@1]
