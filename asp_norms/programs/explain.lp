% Choose conflict rules that leave the fewest decisions unexplained.
% A cell is a set of decisions that no rule can tell apart.
%
% Input:  candidate(Rule)
%         covers(Rule, Cell)    the rule blocks the cell
%         required(Cell)        every optimum is known to block the cell
%         hidden(Cell, Cost)    what leaving the cell open would cost
%         shared(Cell, Cost)    what blocking it would cost
% Output: chosen(Rule)  blocked(Cell)

#defined covers/2. #defined required/1. #defined hidden/2. #defined shared/2.

% Generate any hypothesis.
{ chosen(Rule) } :- candidate(Rule).

% Define what it blocks.
blocked(Cell) :- chosen(Rule), covers(Rule, Cell).

% Test that it blocks what it must.
:- required(Cell), not blocked(Cell).

% Optimise: leaks and needless blocks come before all else.
:~ hidden(Cell, Cost), not blocked(Cell). [Cost@3, Cell]
:~ shared(Cell, Cost), blocked(Cell). [Cost@3, Cell]
