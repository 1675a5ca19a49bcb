% With explain.lp, under cautious reasoning: on which cells do all the best hypotheses agree?
%
% Output: N for a cell N that is blocked, and -N for one that is left open

% Define the cells in question.
cell(Cell) :- hidden(Cell, _).
cell(Cell) :- shared(Cell, _).

% Display the fate of each.
#show Cell : cell(Cell), blocked(Cell).
#show -Cell : cell(Cell), not blocked(Cell).
#show.
