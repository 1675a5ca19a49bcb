% With explain.lp: among the best hypotheses, find a shortest, and of those the most protective.
%
% Input:  length(Rule, Conditions)
%         narrowness(Rule, Amount)   lower for a rule that protects more
% Output: chosen(Rule)

#defined narrowness/2.

% Optimise the number of conditions, then the protection.
:~ chosen(Rule), length(Rule, Conditions). [Conditions@2, Rule]
:~ chosen(Rule), narrowness(Rule, Amount). [Amount@1, Rule]

% Display the hypothesis.
#show Rule : chosen(Rule).
#show.
