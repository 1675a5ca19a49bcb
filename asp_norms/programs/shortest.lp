% With explain.lp: among the best hypotheses, find a shortest, and of those the most protective.
%
% Input:  length(Rule, Conditions)
%         narrowness(Rule, Amount)   lower for a rule that protects more
%         price(Rule, Cost)          if conditions are to be weighed against errors
% Output: chosen(Rule)

#defined narrowness/2. #defined price/2.

% Optimise: a rule with a price must save more than that.
:~ chosen(Rule), price(Rule, Cost). [Cost@3, rule(Rule)]

% Optimise the number of conditions, then the protection.
:~ chosen(Rule), length(Rule, Conditions). [Conditions@2, Rule]
:~ chosen(Rule), narrowness(Rule, Amount). [Amount@1, Rule]

% Display the hypothesis.
#show Rule : chosen(Rule).
#show.
