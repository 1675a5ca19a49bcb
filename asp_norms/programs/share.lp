% The paper's Share program: who gets which object, given the conflicts.
%
% Input:  person(P)  object(O)  subject(O, P)  in_si(P, Group)
%         conflict_si(O, RecipientGroup, SubjectGroup)
% Output: share(O, P)  conflict(O, P)

% Sharing is a conflict if one of the recipient's groups conflicts with one of a subject's.
conflict(O, P) :-
    subject(O, Subject),
    in_si(P, RecipientGroup), in_si(Subject, SubjectGroup),
    conflict_si(O, RecipientGroup, SubjectGroup).

% Everything else is shared.
share(O, P) :- person(P), object(O), not conflict(O, P).
